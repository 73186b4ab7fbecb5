#pragma once

#include <cstddef>
#include <span>
#include <vector>
#include "cmd/engine/trial.hpp"
#include "cmd/results/results.hpp"

namespace vkdrift {

/// The places of a shard's trials, in order. Shards differ by one row at most, and depend on
/// nothing but the list. The rows of a case and precision stay together, except at the cuts.
std::vector<std::size_t> shard_of(std::span<const Trial> trials, std::size_t index,
                                  std::size_t count);

/// The same for all shards of one run.
std::string suite_hash_of(std::span<const Trial> trials);

}  // namespace vkdrift
