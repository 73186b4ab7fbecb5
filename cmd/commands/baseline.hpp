#pragma once

#include <span>
#include <vector>
#include "cmd/commands/run.hpp"

namespace vkdrift {

/// Leaves the rows that this run answers for: not those that its flags or its shard leave out, nor
/// those of a matrix's other devices. `own` are the places of the shard's trials.
void narrow_baseline(Results& baseline, const RunOptions& options, std::span<const Trial> trials,
                     std::span<const std::size_t> own, const std::vector<DeviceRecord>& devices);

}  // namespace vkdrift
