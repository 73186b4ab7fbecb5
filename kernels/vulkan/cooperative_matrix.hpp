#pragma once

#include <cstddef>
#include "kernels/vulkan/vulkan.hpp"

namespace vkdrift {

// VK_KHR_cooperative_matrix is newer than Debian 12's headers.

constexpr std::uint32_t cooperative_matrix_version = VK_MAKE_API_VERSION(0, 1, 3, 255);

/// 16 or 8, if a subgroup can multiply square matrices of that many halves into f32 sums, and
/// otherwise 0. The device must have the extension.
std::size_t cooperative_matrix_side(const vk::raii::PhysicalDevice& physical,
                                    vk::Instance instance);

}  // namespace vkdrift
