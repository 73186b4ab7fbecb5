#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/vulkan/capabilities.hpp"

namespace vkdrift {

/// The device with the index `wanted`, or the best one whose name contains it in any letter case.
/// Empty matches all. Discrete GPUs rank first and software last; then more memory wins.
std::optional<std::size_t> choose_device(const std::vector<Capabilities>& devices,
                                         std::string_view wanted);

}  // namespace vkdrift
