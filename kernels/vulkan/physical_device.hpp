#pragma once

#include <set>
#include <string>
#include <vector>

#include "kernels/vulkan/capabilities.hpp"
#include "kernels/vulkan/cooperative_matrix.hpp"
#include "kernels/vulkan/instance.hpp"

namespace vkdrift {

/// The optional features of a Vulkan 1.1 device, queried into a chain that also enables them.
class OptionalFeatures {
 public:
  OptionalFeatures(const vk::raii::PhysicalDevice& physical, bool with_matrices);

  // The chain points into the object.
  OptionalFeatures(const OptionalFeatures&) = delete;
  OptionalFeatures& operator=(const OptionalFeatures&) = delete;

  [[nodiscard]] const vk::PhysicalDeviceFeatures2& chain() const { return head_; }
  [[nodiscard]] const std::vector<const char*>& extensions() const { return extensions_; }
  [[nodiscard]] std::set<std::string> names() const;

 private:
  vk::PhysicalDeviceFeatures2 head_;
  vk::PhysicalDevice16BitStorageFeatures storage16_;
  vk::PhysicalDevice8BitStorageFeatures storage8_;
  vk::PhysicalDeviceShaderFloat16Int8Features float16_;
  vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float_;
  vk::PhysicalDeviceVariablePointersFeatures variable_pointers_;
  vk::PhysicalDeviceScalarBlockLayoutFeatures scalar_layout_;
  vk::PhysicalDeviceShaderSubgroupExtendedTypesFeatures subgroup_types_;
  vk::PhysicalDeviceVulkanMemoryModelFeatures memory_model_;
  vk::PhysicalDeviceMaintenance4Features maintenance4_;
  vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables_;
  CooperativeMatrixFeatures matrices_;
  std::vector<const char*> extensions_;
};

Capabilities describe(const vk::raii::PhysicalDevice& physical, const Instance& instance);

}  // namespace vkdrift
