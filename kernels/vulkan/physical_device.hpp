#pragma once

#include "kernels/vulkan/capabilities.hpp"
#include "kernels/vulkan/instance.hpp"

namespace vkdrift {

Capabilities describe(const vk::raii::PhysicalDevice& physical, const Instance& instance);

}  // namespace vkdrift
