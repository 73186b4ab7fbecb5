#include "kernels/vulkan/capabilities.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vkdrift {
namespace {

struct Demand {
  std::string_view limit;
  std::size_t needed;
  std::optional<std::size_t> available;  ///< for a limit that DeviceInfo does not list
};

std::optional<std::string> first_unmet(const std::vector<Demand>& demands,
                                       const Capabilities& device, const Plan& plan) {
  for (const Demand& demand : demands) {
    const std::size_t own =
        demand.available ? *demand.available : device.info.limits.at(std::string(demand.limit));
    const auto lowered = plan.lowered_limits.find(demand.limit);
    const bool is_lowered = lowered != plan.lowered_limits.end() && lowered->second < own;
    const std::size_t available = is_lowered ? lowered->second : own;
    if (demand.needed > available)
      return fmt::format("needs {} of {}; the {}device has {}", demand.limit, demand.needed,
                         is_lowered ? "emulated " : "", available);
  }
  return std::nullopt;
}

std::vector<Demand> memory_demands(const Capabilities& device, const Plan& plan) {
  std::vector<Demand> demands;
  std::size_t total = 0;
  for (const Allocation& allocation : plan.allocations) {
    if (allocation.image) {
      demands.push_back(
          {"maxImageDimension2D", std::max(allocation.image->width, allocation.image->height)});
    } else {
      demands.push_back({"maxStorageBufferRange", allocation.padded_size()});
    }
    demands.push_back({"maxMemoryAllocationSize", allocation.padded_size(), device.max_allocation});
    total += allocation.padded_size();
  }
  demands.push_back({"a device-local heap", total, device.device_memory});
  return demands;
}

std::vector<Demand> dispatch_demands(const Capabilities& device, const Dispatch& dispatch,
                                     const ShaderInterface& shader) {
  const auto& size = shader.workgroup_size;
  const auto buffers = std::ranges::count_if(shader.resources, [](const Resource& resource) {
    return resource.kind == ResourceKind::buffer;
  });
  std::vector<Demand> demands{
      {"maxComputeWorkGroupInvocations", size[0] * size[1] * size[2]},
      {"maxComputeSharedMemorySize", shader.shared_bytes},
      {"maxBoundDescriptorSets", shader.set_count()},
      {"maxPushConstantsSize", shader.push_constants.size},
      {"maxPerStageDescriptorStorageBuffers", static_cast<std::size_t>(buffers)}};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    demands.push_back({"maxComputeWorkGroupSize", size[axis], device.max_workgroup_size[axis]});
    demands.push_back(
        {"maxComputeWorkGroupCount", dispatch.workgroups[axis], device.max_workgroups[axis]});
  }
  return demands;
}

}  // namespace

Limits planning_limits(const Capabilities& device) {
  Limits limits{.max_workgroups = device.max_workgroups[0],
                .max_image_size = device.info.limits.at("maxImageDimension2D"),
                .byte_storage = device.features.contains("storageBuffer8BitAccess")};
  if (device.info.type != "cpu") limits.work_budget *= device.info.type == "discrete" ? 128 : 8;
  limits.cuts_loops_short = device.info.type == "cpu";
  if (device.matrix_side != 0) limits.matrices = {device.matrix_side, device.subgroup_size};
  return limits;
}

std::optional<std::string> why_unsupported(const Capabilities& device, const Plan& plan,
                                           ShaderCache& shaders) {
  if (auto why = first_unmet(memory_demands(device, plan), device, plan)) return why;
  for (const Pass& pass : plan.passes) {
    const auto* dispatch = std::get_if<Dispatch>(&pass.work);
    if (dispatch == nullptr) continue;
    const ShaderInterface& shader = shaders.get(dispatch->shader).interface;
    for (const std::string& feature : shader.features) {
      if (!device.features.contains(feature)) return fmt::format("the device lacks {}", feature);
    }
    if (auto why = first_unmet(dispatch_demands(device, *dispatch, shader), device, plan))
      return why;
  }
  return std::nullopt;
}

}  // namespace vkdrift
