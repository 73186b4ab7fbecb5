// How a device is opened, both by vkdrift and by the replayer, whose bundles carry this file. So it
// is C++17 on Vulkan's C interface, and includes nothing of the project.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace vkdrift {

/// The queue and the optional features of a Vulkan 1.1 device.
class DeviceSetup {
 public:
  /// `calls` has Vulkan's functions as members.
  template <typename Calls>
  DeviceSetup(const Calls& calls, VkPhysicalDevice physical, bool with_matrices) {
    std::uint32_t count = 0;
    calls.vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, nullptr);
    offered_.resize(count);
    calls.vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, offered_.data());
    VkPhysicalDeviceProperties properties{};
    calls.vkGetPhysicalDeviceProperties(physical, &properties);
    link_features(properties.apiVersion, with_matrices);
    calls.vkGetPhysicalDeviceFeatures2(physical, &head_);
    drop_unwanted_features();

    calls.vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    calls.vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families.data());
    // The first compute family with timestamps, or failing that the first compute family.
    for (std::uint32_t i = 0; i < count && timestamp_bits == 0; ++i) {
      const bool computes = (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
      if (!computes || (queue_family && families[i].timestampValidBits == 0)) continue;
      queue_family = queue_.queueFamilyIndex = i;
      timestamp_bits = families[i].timestampValidBits;
    }
  }

  // The chain of features points into the object.
  DeviceSetup(const DeviceSetup&) = delete;
  DeviceSetup& operator=(const DeviceSetup&) = delete;

  [[nodiscard]] bool offers(std::string_view extension) const {
    return std::any_of(offered_.begin(), offered_.end(),
                       [&](const auto& one) { return extension == one.extensionName; });
  }

  [[nodiscard]] VkDeviceCreateInfo create_info() const {
    return {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
            &head_,
            0,
            1,
            &queue_,
            0,
            nullptr,
            static_cast<std::uint32_t>(extensions_.size()),
            extensions_.data()};
  }

  /// Those that it enables and that a shader may need.
  [[nodiscard]] std::set<std::string> feature_names() const {
    std::set<std::string> names;
#define VKDRIFT_ADD(features, name) \
  if ((features).name == VK_TRUE) names.insert(#name)
    VKDRIFT_ADD(head_.features, shaderFloat64);
    VKDRIFT_ADD(head_.features, shaderInt16);
    VKDRIFT_ADD(head_.features, shaderInt64);
    VKDRIFT_ADD(head_.features, shaderStorageImageReadWithoutFormat);
    VKDRIFT_ADD(head_.features, shaderStorageImageWriteWithoutFormat);
    VKDRIFT_ADD(storage16_, storageBuffer16BitAccess);
    VKDRIFT_ADD(storage16_, uniformAndStorageBuffer16BitAccess);
    VKDRIFT_ADD(storage16_, storagePushConstant16);
    VKDRIFT_ADD(storage8_, storageBuffer8BitAccess);
    VKDRIFT_ADD(storage8_, uniformAndStorageBuffer8BitAccess);
    VKDRIFT_ADD(storage8_, storagePushConstant8);
    VKDRIFT_ADD(float16_, shaderFloat16);
    VKDRIFT_ADD(float16_, shaderInt8);
    VKDRIFT_ADD(pointers_, variablePointersStorageBuffer);
    VKDRIFT_ADD(pointers_, variablePointers);
    VKDRIFT_ADD(memory_model_, vulkanMemoryModel);
    VKDRIFT_ADD(memory_model_, vulkanMemoryModelDeviceScope);
    VKDRIFT_ADD(atomics_, shaderBufferFloat32AtomicAdd);
    VKDRIFT_ADD(executables_, pipelineExecutableInfo);
#undef VKDRIFT_ADD
    if (matrices_.is_supported == VK_TRUE) names.insert("cooperativeMatrix");
    return names;
  }

  std::optional<std::uint32_t> queue_family;
  std::uint32_t timestamp_bits = 0;

 private:
  void link_features(std::uint32_t version, bool with_matrices) {
    const auto link = [this](auto& features, int type) {
      features.sType = static_cast<decltype(features.sType)>(type);
      features.pNext = head_.pNext;
      head_.pNext = &features;
    };
    const auto enable = [this](const char* extension) {
      if (offers(extension)) extensions_.push_back(extension);
      return offers(extension);
    };
    const bool is_1_2 = version >= VK_API_VERSION_1_2;
    link(storage16_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES);
    link(pointers_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VARIABLE_POINTERS_FEATURES);
    if (is_1_2 || enable(VK_EXT_SCALAR_BLOCK_LAYOUT_EXTENSION_NAME))
      link(layout_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SCALAR_BLOCK_LAYOUT_FEATURES);
    if (is_1_2) {
      link(subgroups_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES);
      link(memory_model_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES);
    }
    if (version >= VK_MAKE_VERSION(1, 3, 0)) link(maintenance4_, maintenance4_type);
    if (is_1_2 || enable(VK_KHR_8BIT_STORAGE_EXTENSION_NAME))
      link(storage8_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES);
    if (is_1_2 || enable(VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME))
      link(float16_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES);
    if (enable(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME))
      link(atomics_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT);
    if (enable(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME))
      link(executables_,
           VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR);
    if (with_matrices && is_1_2 && enable("VK_KHR_cooperative_matrix"))
      link(matrices_, matrices_type);
    enable("VK_KHR_portability_subset");
  }

  /// Robust access would slow every load.
  void drop_unwanted_features() {
    matrices_.is_robust = VK_FALSE;
    const VkPhysicalDeviceFeatures offered = head_.features;
    VkPhysicalDeviceFeatures& wanted = head_.features = {};
    wanted.shaderStorageImageReadWithoutFormat = offered.shaderStorageImageReadWithoutFormat;
    wanted.shaderStorageImageWriteWithoutFormat = offered.shaderStorageImageWriteWithoutFormat;
    wanted.shaderFloat64 = offered.shaderFloat64;
    wanted.shaderInt64 = offered.shaderInt64;
    wanted.shaderInt16 = offered.shaderInt16;
  }

  /// For features that are newer than the headers of Debian 12 or of an old NDK.
  struct NewerFeatures {
    std::int32_t sType;  // NOLINT(readability-identifier-naming): chained like Vulkan's own
    void* pNext;         // NOLINT(readability-identifier-naming)
    VkBool32 is_supported;
    VkBool32 is_robust;
  };
  static constexpr int maintenance4_type = 1000413000;
  static constexpr int matrices_type = 1000506000;
  static constexpr float priority = 1;

  std::vector<VkExtensionProperties> offered_;
  std::vector<const char*> extensions_;
  VkDeviceQueueCreateInfo queue_{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  VkPhysicalDeviceFeatures2 head_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDevice16BitStorageFeatures storage16_{};
  VkPhysicalDevice8BitStorageFeatures storage8_{};
  VkPhysicalDeviceShaderFloat16Int8Features float16_{};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics_{};
  VkPhysicalDeviceVariablePointersFeatures pointers_{};
  VkPhysicalDeviceScalarBlockLayoutFeatures layout_{};
  VkPhysicalDeviceShaderSubgroupExtendedTypesFeatures subgroups_{};
  VkPhysicalDeviceVulkanMemoryModelFeatures memory_model_{};
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables_{};
  NewerFeatures maintenance4_{};
  NewerFeatures matrices_{};
};

}  // namespace vkdrift
