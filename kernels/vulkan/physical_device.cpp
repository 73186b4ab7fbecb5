#include "kernels/vulkan/physical_device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

namespace vkdrift {
namespace {

bool offers(const vk::raii::PhysicalDevice& physical, std::string_view extension) {
  const auto offered = physical.enumerateDeviceExtensionProperties();
  return std::any_of(offered.begin(), offered.end(), [&](const vk::ExtensionProperties& one) {
    return extension == one.extensionName.data();
  });
}

bool is_1_2(const vk::raii::PhysicalDevice& physical) {
  return physical.getProperties().apiVersion >= VK_API_VERSION_1_2;
}

std::string format_version(std::uint32_t version) {
  return fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                     VK_API_VERSION_PATCH(version));
}

std::string name_of(vk::PhysicalDeviceType type) {
  switch (type) {
    case vk::PhysicalDeviceType::eDiscreteGpu:
      return "discrete";
    case vk::PhysicalDeviceType::eIntegratedGpu:
      return "integrated";
    case vk::PhysicalDeviceType::eVirtualGpu:
      return "virtual";
    case vk::PhysicalDeviceType::eCpu:
      return "cpu";
    default:
      return "other";
  }
}

template <typename Properties>
Properties query(const vk::raii::PhysicalDevice& physical) {
  return physical.getProperties2<vk::PhysicalDeviceProperties2, Properties>()
      .template get<Properties>();
}

void describe_limits(const vk::PhysicalDeviceLimits& limits, Capabilities& device) {
  std::copy_n(limits.maxComputeWorkGroupCount.begin(), 3, device.max_workgroups.begin());
  std::copy_n(limits.maxComputeWorkGroupSize.begin(), 3, device.max_workgroup_size.begin());
  device.max_invocations = limits.maxComputeWorkGroupInvocations;
  device.max_shared_bytes = limits.maxComputeSharedMemorySize;
  device.max_push_bytes = limits.maxPushConstantsSize;
  device.max_storage_buffers = limits.maxPerStageDescriptorStorageBuffers;
  device.max_descriptor_sets = limits.maxBoundDescriptorSets;
  device.max_buffer_range = limits.maxStorageBufferRange;
  device.max_image_size = limits.maxImageDimension2D;
  device.timestamp_period_ns = limits.timestampPeriod;
}

/// Takes the first compute family with timestamps, or failing that the first compute family.
void describe_queue(const vk::raii::PhysicalDevice& physical, Capabilities& device) {
  device.unusable = "has no compute queue";
  const auto families = physical.getQueueFamilyProperties();
  for (std::uint32_t i = 0; i < families.size() && device.timestamp_bits == 0; ++i) {
    const bool computes = static_cast<bool>(families[i].queueFlags & vk::QueueFlagBits::eCompute);
    if (computes && (!device.unusable.empty() || families[i].timestampValidBits > 0)) {
      device.unusable.clear();
      device.queue_family = i;
      device.timestamp_bits = families[i].timestampValidBits;
    }
  }
  device.info.timer = device.timestamp_bits > 0 ? "timestamps" : "host";
}

void describe_memory(const vk::raii::PhysicalDevice& physical, Capabilities& device) {
  device.max_allocation =
      query<vk::PhysicalDeviceMaintenance3Properties>(physical).maxMemoryAllocationSize;
  const auto memory = physical.getMemoryProperties();
  for (std::uint32_t i = 0; i < memory.memoryHeapCount; ++i) {
    if (memory.memoryHeaps[i].flags & vk::MemoryHeapFlagBits::eDeviceLocal) {
      device.device_memory =
          std::max<std::size_t>(device.device_memory, memory.memoryHeaps[i].size);
    }
  }
}

void describe_for_profile(const vk::raii::PhysicalDevice& physical, Capabilities& device) {
  device.info.limits = {{"maxComputeWorkGroupCount", device.max_workgroups[0]},
                        {"maxComputeWorkGroupInvocations", device.max_invocations},
                        {"maxComputeSharedMemorySize", device.max_shared_bytes},
                        {"maxStorageBufferRange", device.max_buffer_range},
                        {"maxPerStageDescriptorStorageBuffers", device.max_storage_buffers},
                        {"maxPushConstantsSize", device.max_push_bytes},
                        {"maxBoundDescriptorSets", device.max_descriptor_sets},
                        {"maxImageDimension2D", device.max_image_size}};
  device.info.advertised["subgroupSize"] = std::to_string(device.subgroup_size);
  if (!is_1_2(physical) && !offers(physical, VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME)) return;
  const auto controls = query<vk::PhysicalDeviceFloatControlsProperties>(physical);
  for (const auto& [name, holds] :
       {std::pair("shaderDenormPreserveFloat32", controls.shaderDenormPreserveFloat32),
        {"shaderDenormPreserveFloat16", controls.shaderDenormPreserveFloat16},
        {"shaderRoundingModeRTEFloat16", controls.shaderRoundingModeRTEFloat16},
        {"shaderSignedZeroInfNanPreserveFloat32",
         controls.shaderSignedZeroInfNanPreserveFloat32}}) {
    device.info.advertised[name] = holds == VK_TRUE ? "yes" : "no";
  }
}

void describe_subgroups(const vk::raii::PhysicalDevice& physical, Capabilities& device) {
  const auto subgroups = query<vk::PhysicalDeviceSubgroupProperties>(physical);
  device.subgroup_size = subgroups.subgroupSize;
  if (!(subgroups.supportedStages & vk::ShaderStageFlagBits::eCompute)) return;
  using enum vk::SubgroupFeatureFlagBits;
  for (const auto& [bit, name] : {std::pair(eVote, "VOTE"),
                                  {eArithmetic, "ARITHMETIC"},
                                  {eBallot, "BALLOT"},
                                  {eShuffle, "SHUFFLE"},
                                  {eShuffleRelative, "SHUFFLE_RELATIVE"},
                                  {eClustered, "CLUSTERED"},
                                  {eQuad, "QUAD"}}) {
    if (subgroups.supportedOperations & bit)
      device.features.insert(fmt::format("VK_SUBGROUP_FEATURE_{}_BIT", name));
  }
}

}  // namespace

OptionalFeatures::OptionalFeatures(const vk::raii::PhysicalDevice& physical, bool with_matrices) {
  const auto link = [this](auto& features) {
    features.pNext = head_.pNext;
    head_.pNext = &features;
  };
  const auto enable = [&](const char* extension) {
    if (!offers(physical, extension)) return false;
    extensions_.push_back(extension);
    return true;
  };
  link(storage16_);
  link(variable_pointers_);
  if (is_1_2(physical)) {
    link(scalar_layout_);
    link(subgroup_types_);
    link(memory_model_);
  }
  if (physical.getProperties().apiVersion >= VK_API_VERSION_1_3) link(maintenance4_);
  if (is_1_2(physical) || enable(VK_KHR_8BIT_STORAGE_EXTENSION_NAME)) link(storage8_);
  if (is_1_2(physical) || enable(VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME)) link(float16_);
  if (enable(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME)) link(atomic_float_);
  if (enable(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME)) link(executables_);
  if (with_matrices && is_1_2(physical) && enable(cooperative_matrix_extension)) link(matrices_);
  enable("VK_KHR_portability_subset");

  (*physical).getFeatures2(&head_, *physical.getDispatcher());
  // Not all of them, since robustBufferAccess would slow every load.
  matrices_.robust_buffer_access = VK_FALSE;
  const vk::PhysicalDeviceFeatures offered = head_.features;
  head_.features = vk::PhysicalDeviceFeatures{
      .shaderStorageImageReadWithoutFormat = offered.shaderStorageImageReadWithoutFormat,
      .shaderStorageImageWriteWithoutFormat = offered.shaderStorageImageWriteWithoutFormat,
      .shaderFloat64 = offered.shaderFloat64,
      .shaderInt64 = offered.shaderInt64,
      .shaderInt16 = offered.shaderInt16};
}

std::set<std::string> OptionalFeatures::names() const {
  std::set<std::string> result;
  const auto add = [&](vk::Bool32 present, const char* name) {
    if (present == VK_TRUE) result.insert(name);
  };
  add(storage16_.storageBuffer16BitAccess, "storageBuffer16BitAccess");
  add(storage8_.storageBuffer8BitAccess, "storageBuffer8BitAccess");
  add(float16_.shaderFloat16, "shaderFloat16");
  add(head_.features.shaderFloat64, "shaderFloat64");
  add(head_.features.shaderInt16, "shaderInt16");
  add(head_.features.shaderInt64, "shaderInt64");
  add(head_.features.shaderStorageImageReadWithoutFormat, "shaderStorageImageReadWithoutFormat");
  add(head_.features.shaderStorageImageWriteWithoutFormat, "shaderStorageImageWriteWithoutFormat");
  add(storage16_.uniformAndStorageBuffer16BitAccess, "uniformAndStorageBuffer16BitAccess");
  add(storage16_.storagePushConstant16, "storagePushConstant16");
  add(storage8_.uniformAndStorageBuffer8BitAccess, "uniformAndStorageBuffer8BitAccess");
  add(storage8_.storagePushConstant8, "storagePushConstant8");
  add(float16_.shaderInt8, "shaderInt8");
  add(variable_pointers_.variablePointersStorageBuffer, "variablePointersStorageBuffer");
  add(variable_pointers_.variablePointers, "variablePointers");
  add(memory_model_.vulkanMemoryModel, "vulkanMemoryModel");
  add(memory_model_.vulkanMemoryModelDeviceScope, "vulkanMemoryModelDeviceScope");
  add(atomic_float_.shaderBufferFloat32AtomicAdd, "shaderBufferFloat32AtomicAdd");
  add(matrices_.cooperative_matrix, "cooperativeMatrix");
  add(executables_.pipelineExecutableInfo, "pipelineExecutableInfo");
  return result;
}

Capabilities describe(const vk::raii::PhysicalDevice& physical, const Instance& instance) {
  const vk::PhysicalDeviceProperties properties = physical.getProperties();
  Capabilities device{.info = {.name = properties.deviceName.data(),
                               .driver = format_version(properties.driverVersion),
                               .api = format_version(properties.apiVersion),
                               .type = name_of(properties.deviceType)}};
  if (properties.apiVersion < VK_API_VERSION_1_1) {
    device.unusable = "has only Vulkan 1.0, and 1.1 is needed; update its driver";
    return device;
  }
  if (is_1_2(physical) || offers(physical, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) {
    const auto driver = query<vk::PhysicalDeviceDriverProperties>(physical);
    device.info.driver = fmt::format("{} {}", driver.driverName.data(), driver.driverInfo.data());
  }
  device.features = OptionalFeatures(physical, instance.admits(cooperative_matrix_version)).names();
  if (is_1_2(physical)) device.features.insert("Vulkan 1.2");
  if (properties.apiVersion >= VK_API_VERSION_1_3) device.features.insert("Vulkan 1.3");
  if (device.features.contains("cooperativeMatrix"))
    device.matrix_side = cooperative_matrix_side(physical, instance.handle());
  if (device.matrix_side == 0) device.features.erase("cooperativeMatrix");
  describe_limits(properties.limits, device);
  describe_queue(physical, device);
  describe_memory(physical, device);
  describe_subgroups(physical, device);
  describe_for_profile(physical, device);
  return device;
}

}  // namespace vkdrift
