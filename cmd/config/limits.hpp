#pragma once

#include <cstddef>

// What a config may ask for. Those of all JSON files are in JsonText, and a tensor's in shape.hpp.

namespace vkdrift {

constexpr int config_version = 1;
constexpr std::size_t most_config_bytes = std::size_t{64} << 20U;
/// In any list but a tensor's data.
constexpr std::size_t most_list_items = 1'000'000;
constexpr std::size_t most_steps = 1000;
constexpr std::size_t most_sweep_points = 100'000;
constexpr std::size_t most_sweep_names = 32;
/// What all cases take in memory once their sweeps are expanded. Tensors are made later.
constexpr std::size_t most_expanded_bytes = std::size_t{512} << 20U;

}  // namespace vkdrift
