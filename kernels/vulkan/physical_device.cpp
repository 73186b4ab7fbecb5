#include "kernels/shader/instructions.hpp"
#include "kernels/vulkan/device_setup.hpp"
#include "kernels/vulkan/instance.hpp"

#include <fmt/core.h>

namespace vkdrift {
namespace {

bool is_1_2(const vk::raii::PhysicalDevice& physical) {
  return physical.getProperties().apiVersion >= VK_API_VERSION_1_2;
}

std::string format_version(std::uint32_t version) {
  return fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                     VK_API_VERSION_PATCH(version));
}

std::string name_of(vk::PhysicalDeviceType type) {
  constexpr std::array names{"other", "integrated", "discrete", "virtual", "cpu"};
  return names[type <= vk::PhysicalDeviceType::eCpu ? static_cast<std::size_t>(type) : 0];
}

template <typename Properties>
Properties query(const vk::raii::PhysicalDevice& physical) {
  return physical.getProperties2<vk::PhysicalDeviceProperties2, Properties>()
      .template get<Properties>();
}

void describe_limits(const vk::PhysicalDeviceLimits& limits, Capabilities& device) {
  std::copy_n(limits.maxComputeWorkGroupCount.begin(), 3, device.max_workgroups.begin());
  std::copy_n(limits.maxComputeWorkGroupSize.begin(), 3, device.max_workgroup_size.begin());
  device.info.limits = {
      {"maxComputeWorkGroupCount", limits.maxComputeWorkGroupCount[0]},
      {"maxComputeWorkGroupInvocations", limits.maxComputeWorkGroupInvocations},
      {"maxComputeSharedMemorySize", limits.maxComputeSharedMemorySize},
      {"maxStorageBufferRange", limits.maxStorageBufferRange},
      {"maxPerStageDescriptorStorageBuffers", limits.maxPerStageDescriptorStorageBuffers},
      {"maxPushConstantsSize", limits.maxPushConstantsSize},
      {"maxBoundDescriptorSets", limits.maxBoundDescriptorSets},
      {"maxImageDimension2D", limits.maxImageDimension2D}};
  device.more_limits = {
      {"maxImageDimension1D", limits.maxImageDimension1D},
      {"maxImageDimension3D", limits.maxImageDimension3D},
      {"maxImageArrayLayers", limits.maxImageArrayLayers},
      {"maxTexelBufferElements", limits.maxTexelBufferElements},
      {"minStorageBufferOffsetAlignment", limits.minStorageBufferOffsetAlignment},
      {"minUniformBufferOffsetAlignment", limits.minUniformBufferOffsetAlignment},
      {"maxUniformBufferRange", limits.maxUniformBufferRange},
      {"maxPerStageDescriptorStorageImages", limits.maxPerStageDescriptorStorageImages},
      {"maxPerStageDescriptorSampledImages", limits.maxPerStageDescriptorSampledImages},
      {"maxPerStageDescriptorUniformBuffers", limits.maxPerStageDescriptorUniformBuffers}};
  device.timestamp_period_ns = limits.timestampPeriod;
}

void describe_queue(const DeviceSetup& setup, Capabilities& device) {
  if (!setup.queue_family) device.unusable = "has no compute queue";
  device.queue_family = setup.queue_family.value_or(0);
  device.timestamp_bits = setup.timestamp_bits;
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

/// Has the built-in shaders declare a mode for as many of the `wanted` widths as the device allows.
/// It may tie other widths to them.
void rely_on(spv::ExecutionMode mode, const std::string& name,
             const std::vector<std::uint32_t>& wanted,
             vk::ShaderFloatControlsIndependence independence, Capabilities& device) {
  using enum vk::ShaderFloatControlsIndependence;
  std::set<std::uint32_t> widths;
  for (const std::uint32_t width : wanted) {
    std::vector<std::uint32_t> tied{width};
    if (independence == eNone) tied = {16, 32, 64};
    if (independence == e32BitOnly && width != 32) tied = {16, 64};
    const auto is_offered = [&](std::uint32_t one) {
      return device.features.contains(fmt::format("shader{}Float{}", name, one));
    };
    if (std::ranges::all_of(tied, is_offered)) widths.insert(tied.begin(), tied.end());
  }
  for (const std::uint32_t width : widths) device.float_controls.push_back({mode, width});
}

void describe_float_controls(const vk::raii::PhysicalDevice& physical, Capabilities& device) {
  if (!device.has("Vulkan 1.2 or " VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME)) return;
  const auto controls = query<vk::PhysicalDeviceFloatControlsProperties>(physical);
  // The structure ends in a flag for each mode and width, in this order.
  std::array<vk::Bool32, 15> flags{};
  std::memcpy(
      flags.data(),
      reinterpret_cast<const char*>(&controls) +
          offsetof(VkPhysicalDeviceFloatControlsProperties, shaderSignedZeroInfNanPreserveFloat16),
      sizeof(flags));
  constexpr std::array modes{"SignedZeroInfNanPreserve", "DenormPreserve", "DenormFlushToZero",
                             "RoundingModeRTE", "RoundingModeRTZ"};
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (flags[i] == VK_TRUE)
      device.features.insert(fmt::format("shader{}Float{}", modes[i / 3], 16U << i % 3));
  }
  for (const char* name : {"shaderDenormPreserveFloat32", "shaderDenormPreserveFloat16",
                           "shaderRoundingModeRTEFloat16", "shaderSignedZeroInfNanPreserveFloat32"})
    device.info.advertised[name] = device.has(name) ? "yes" : "no";
  rely_on(spv::ExecutionModeRoundingModeRTE, "RoundingModeRTE", {16, 32},
          controls.roundingModeIndependence, device);
  rely_on(spv::ExecutionModeDenormPreserve, "DenormPreserve", {16},
          controls.denormBehaviorIndependence, device);
  rely_on(spv::ExecutionModeSignedZeroInfNanPreserve, "SignedZeroInfNanPreserve", {16, 32},
          vk::ShaderFloatControlsIndependence::eAll, device);
}

void describe_subgroups(const vk::raii::PhysicalDevice& physical, Capabilities& device) {
  const auto subgroups = query<vk::PhysicalDeviceSubgroupProperties>(physical);
  device.subgroup_size = subgroups.subgroupSize;
  device.info.advertised["subgroupSize"] = std::to_string(device.subgroup_size);
  if (device.has("subgroupSizeControl") && device.has("computeFullSubgroups")) {
    const auto control = query<vk::PhysicalDeviceSubgroupSizeControlProperties>(physical);
    device.more_limits["maxComputeWorkgroupSubgroups"] = control.maxComputeWorkgroupSubgroups;
    if (control.requiredSubgroupSizeStages & vk::ShaderStageFlagBits::eCompute)
      device.subgroup_sizes = {control.minSubgroupSize, control.maxSubgroupSize};
  }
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
  const DeviceSetup setup(*physical.getDispatcher(), *physical,
                          instance.admits(cooperative_matrix_version));
  device.extensions = setup.offered_extensions();
  if (is_1_2(physical) || device.has(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) {
    const auto driver = query<vk::PhysicalDeviceDriverProperties>(physical);
    device.info.driver = fmt::format("{} {}", driver.driverName.data(), driver.driverInfo.data());
  }
  device.features = setup.features;
  device.can_read_zeros = setup.can_read_zeros();
  if (is_1_2(physical)) device.features.insert("Vulkan 1.2");
  if (properties.apiVersion >= VK_API_VERSION_1_3) device.features.insert("Vulkan 1.3");
  if (device.has("VK_KHR_cooperative_matrix"))
    device.matrix_side = cooperative_matrix_side(physical, instance.handle());
  describe_limits(properties.limits, device);
  describe_queue(setup, device);
  describe_memory(physical, device);
  describe_subgroups(physical, device);
  describe_float_controls(physical, device);
  return device;
}

}  // namespace vkdrift
