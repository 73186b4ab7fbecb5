#include "kernels/vulkan/capabilities.hpp"
#include "kernels/shader/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vkdrift {
namespace {

struct Demand {
  std::string_view limit;
  std::size_t needed;
  std::optional<std::size_t> available;  ///< for a limit that is not kept by its name
};

std::optional<std::string> first_unmet(const std::vector<Demand>& demands,
                                       const Capabilities& device, const Plan& plan) {
  for (const Demand& demand : demands) {
    const LimitsByName& listed =
        device.info.limits.contains(demand.limit) ? device.info.limits : device.more_limits;
    const std::size_t own =
        demand.available ? *demand.available : listed.at(std::string(demand.limit));
    const auto lowered = plan.lowered_limits.find(demand.limit);
    const bool is_lowered = lowered != plan.lowered_limits.end() && lowered->second < own;
    const std::size_t available = is_lowered ? lowered->second : own;
    if (demand.needed > available)
      return fmt::format("needs {} of {}; the {}device has {}", demand.limit, demand.needed,
                         is_lowered ? "emulated " : "", available);
  }
  return std::nullopt;
}

std::vector<Demand> image_demands(const Image& image) {
  if (image.kind == ImageKind::texel_buffer) return {{"maxTexelBufferElements", image.width}};
  if (image.kind == ImageKind::d3)
    return {{"maxImageDimension3D", std::max({image.width, image.height, image.depth})}};
  if (image.kind == ImageKind::d1 || image.kind == ImageKind::d1_array)
    return {{"maxImageDimension1D", image.width}, {"maxImageArrayLayers", image.height}};
  return {{"maxImageDimension2D", std::max(image.width, image.height)},
          {"maxImageArrayLayers", image.depth}};
}

std::optional<std::string> why_no_such_subgroups(const Capabilities& device, std::size_t size,
                                                 const std::array<std::size_t, 3>& workgroup) {
  const auto [least, largest] = device.subgroup_sizes;
  if (size == 0) return std::nullopt;
  if (largest == 0) return "the device lacks subgroupSizeControl for compute shaders";
  if (size < least || size > largest)
    return fmt::format("the device lacks subgroups of {}; it has {} to {}", size, least, largest);
  if (workgroup[0] % size != 0)
    return fmt::format("a workgroup that is {} wide cannot have full subgroups of {}", workgroup[0],
                       size);
  const std::size_t count = workgroup[0] * workgroup[1] * workgroup[2] / size;
  return first_unmet({{"maxComputeWorkgroupSubgroups", count}}, device, {});
}

std::optional<std::string> why_misaligned(const Capabilities& device, const Pass& pass,
                                          const ShaderInterface& shader) {
  for (std::size_t slot = 0; slot < shader.resources.size(); ++slot) {
    const ResourceKind kind = shader.resources[slot].kind;
    const std::size_t start = pass.bindings.at(slot).window.value_or(Window()).start;
    if (start == 0 || kind == ResourceKind::address) continue;
    const std::string limit = kind == ResourceKind::uniform ? "minUniformBufferOffsetAlignment"
                                                            : "minStorageBufferOffsetAlignment";
    if (start % device.more_limits.at(limit) != 0)
      return fmt::format("a binding starts at byte {}, and {} is {}", start, limit,
                         device.more_limits.at(limit));
  }
  return std::nullopt;
}

std::vector<Demand> memory_demands(const Capabilities& device, const Plan& plan) {
  std::vector<Demand> demands;
  std::size_t total = 0;
  for (const Allocation& allocation : plan.allocations) {
    if (allocation.image) {
      append(demands, image_demands(*allocation.image));
    } else {
      demands.push_back({"maxStorageBufferRange", allocation.padded_size()});
    }
    demands.push_back({"maxMemoryAllocationSize", allocation.padded_size(), device.max_allocation});
    total += allocation.padded_size();
  }
  demands.push_back({"a device-local heap", total, device.device_memory});
  return demands;
}

std::vector<Demand> dispatch_demands(const Capabilities& device, const Plan& plan, const Pass& pass,
                                     const ShaderInterface& shader) {
  const Dispatch& dispatch = std::get<Dispatch>(pass.work);
  const auto& size = shader.workgroup_size;
  const auto count = [&](ResourceKind one, ResourceKind other) -> std::size_t {
    return std::ranges::count_if(shader.resources, [&](const Resource& resource) {
      return resource.kind == one || resource.kind == other;
    });
  };
  using enum ResourceKind;
  std::vector<Demand> demands{
      {"maxComputeWorkGroupInvocations", size[0] * size[1] * size[2]},
      {"maxComputeSharedMemorySize", shader.shared_bytes},
      {"maxBoundDescriptorSets", shader.set_count()},
      {"maxPushConstantsSize", shader.push_constants.size},
      {"maxPerStageDescriptorStorageBuffers", count(buffer, buffer)},
      {"maxPerStageDescriptorStorageImages", count(storage_image, storage_texels)},
      {"maxPerStageDescriptorSampledImages",
       count(sampled_image, texture) + count(uniform_texels, uniform_texels)},
      {"maxPerStageDescriptorUniformBuffers",
       count(uniform, uniform) + shader.uniform_blocks.size()}};
  for (const ArgumentBlock& block : shader.uniform_blocks)
    demands.push_back({"maxUniformBufferRange", block.size});
  for (std::size_t slot = 0; slot < shader.resources.size(); ++slot) {
    if (shader.resources[slot].kind == uniform)
      demands.push_back({"maxUniformBufferRange",
                         window_of(plan, pass.bindings.at(slot), shader.resources[slot]).size});
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    demands.push_back({"maxComputeWorkGroupSize", size[axis], device.max_workgroup_size[axis]});
    demands.push_back(
        {"maxComputeWorkGroupCount", dispatch.workgroups[axis], device.max_workgroups[axis]});
  }
  return demands;
}

}  // namespace

bool Capabilities::has(std::string_view any_of) const {
  constexpr std::string_view separator = " or ";
  const std::size_t end = any_of.find(separator);
  const std::string first(any_of.substr(0, end));
  return features.contains(first) || extensions.contains(first) ||
         (end != std::string::npos && has(any_of.substr(end + separator.size())));
}

Limits planning_limits(const Capabilities& device) {
  Limits limits{.max_workgroups = device.max_workgroups[0],
                .max_image_size = device.info.limits.at("maxImageDimension2D"),
                .byte_storage = device.features.contains("storageBuffer8BitAccess")};
  if (device.info.type != "cpu") limits.work_budget *= device.info.type == "discrete" ? 128 : 8;
  limits.cuts_loops_short = device.info.type == "cpu";
  limits.subgroup_size = device.subgroup_size;
  limits.can_read_zeros = device.can_read_zeros;
  limits.requirable_subgroups = device.subgroup_sizes;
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
    if (shader.has_matrices && !dispatch->shader.own && device.matrix_side == 0)
      return "the device lacks cooperativeMatrix";
    for (const std::string& feature : shader.features) {
      if (!device.has(feature)) return fmt::format("the device lacks {}", feature);
    }
    if (auto why = first_unmet(dispatch_demands(device, plan, pass, shader), device, plan))
      return why;
    if (auto why = why_misaligned(device, pass, shader)) return why;
    if (auto why =
            why_no_such_subgroups(device, dispatch->shader.subgroup_size, shader.workgroup_size))
      return why;
  }
  return std::nullopt;
}

}  // namespace vkdrift
