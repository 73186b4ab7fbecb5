#include "kernels/vulkan/pipelines.hpp"

#include <utility>
#include <vector>
#include "kernels/shader/matrices.hpp"
#include "kernels/shader/reflection.hpp"
#include "kernels/tensor/hash.hpp"

namespace vkdrift {
namespace {

constexpr auto compute_stage = vk::ShaderStageFlagBits::eCompute;

std::vector<vk::raii::DescriptorSetLayout> create_set_layouts(const vk::raii::Device& device,
                                                              const ShaderInterface& interface,
                                                              GuardZones zones) {
  std::vector<std::vector<vk::DescriptorSetLayoutBinding>> sets(interface.set_count());
  for (const Resource& one : bindings_of(interface, zones))
    sets[one.set].push_back({.binding = one.number,
                             .descriptorType = descriptor_type(one.kind),
                             .descriptorCount = one.count,
                             .stageFlags = compute_stage});
  return transformed(sets, [&](const auto& bindings) {
    return device.createDescriptorSetLayout(
        {.bindingCount = static_cast<std::uint32_t>(bindings.size()),
         .pBindings = bindings.data()});
  });
}

/// Each driver names its own statistics. These are NVIDIA's and AMD's.
std::optional<std::size_t> register_count(const vk::raii::Device& device, vk::Pipeline pipeline) {
  for (const auto& statistic : device.getPipelineExecutableStatisticsKHR({.pipeline = pipeline})) {
    const std::string_view name = statistic.name.data();
    if (name == "Register Count" || name == "VGPRs" || name == "numUsedVgprs")
      return statistic.value.u64;
  }
  return std::nullopt;
}

ShaderFacts facts_of(const CompiledShader& shader, std::span<const std::uint64_t> specialisation) {
  const SpirvStatistics statistics = statistics_of(shader.spirv);
  return {.hash = hash_of(std::as_bytes(std::span(shader.spirv))) +
                  hash_of(std::as_bytes(specialisation)),
          .instructions = statistics.instructions,
          .has_atomics = statistics.atomics > 0};
}

Pipeline create_pipeline(const Device& owner, const PipelineCache& cache, const ShaderId& id,
                         const CompiledShader& shader, GuardZones zones) {
  const Capabilities& able = owner.capabilities();
  const vk::raii::Device& device = owner.handle();
  const bool has_statistics = able.has("pipelineExecutableInfo");
  auto set_layouts = create_set_layouts(device, shader.interface, zones);
  const auto sets = handles_of(set_layouts);
  const vk::PushConstantRange push{
      .stageFlags = compute_stage,
      .size = static_cast<std::uint32_t>(shader.interface.push_constants.size)};
  vk::raii::PipelineLayout layout =
      device.createPipelineLayout({.setLayoutCount = static_cast<std::uint32_t>(sets.size()),
                                   .pSetLayouts = sets.data(),
                                   .pushConstantRangeCount = push.size > 0 ? 1U : 0U,
                                   .pPushConstantRanges = &push});
  Spirv spirv = with_guard_zones(shader.spirv, zones);
  if (zones.poisons_shared_memory) spirv = with_poisoned_shared_memory(spirv, shader.interface);
  if (!id.own) spirv = with_standard_matrices(spirv);
  if (!id.own && !id.shows_driver && !id.behaviours.any())
    spirv = with_float_controls(spirv, able.float_controls);
  const vk::raii::ShaderModule code = device.createShaderModule(
      {.codeSize = spirv.size() * sizeof(std::uint32_t), .pCode = spirv.data()});
  std::vector<vk::SpecializationMapEntry> entries;
  std::vector<std::uint64_t> values;
  for (const SpecConstant& constant : shader.interface.spec_constants) {
    entries.push_back({.constantID = constant.id,
                       .offset = static_cast<std::uint32_t>(values.size() * sizeof(values[0])),
                       .size = constant.number.size});
    values.push_back(constant.bits);
  }
  const vk::SpecializationInfo specialisation{
      .mapEntryCount = static_cast<std::uint32_t>(entries.size()),
      .pMapEntries = entries.data(),
      .dataSize = values.size() * sizeof(values[0]),
      .pData = values.data()};
  const vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups{
      .requiredSubgroupSize = static_cast<std::uint32_t>(id.subgroup_size)};
  const bool matrices_fit = shader.interface.has_matrices && able.has("computeFullSubgroups") &&
                            shader.interface.workgroup_size[0] % able.subgroup_size == 0;
  constexpr auto zeros = vk::PipelineRobustnessBufferBehaviorEXT::eRobustBufferAccess2;
  vk::PipelineRobustnessCreateInfoEXT robust;
  if (id.robustness == Robustness::zeros) robust.storageBuffers = robust.uniformBuffers = zeros;
  if (id.has_robust_images)
    robust.images = vk::PipelineRobustnessImageBehaviorEXT::eRobustImageAccess;
  const bool is_robust =
      (id.robustness == Robustness::zeros || id.has_robust_images) && able.can_read_zeros;
  vk::raii::Pipeline handle = device.createComputePipeline(
      cache.handle(),
      {.pNext = is_robust ? &robust : nullptr,
       .flags = has_statistics ? vk::PipelineCreateFlagBits::eCaptureStatisticsKHR
                               : vk::PipelineCreateFlags{},
       .stage = {.pNext = id.subgroup_size != 0 ? &subgroups : nullptr,
                 .flags = id.subgroup_size != 0 || matrices_fit
                              ? vk::PipelineShaderStageCreateFlagBits::eRequireFullSubgroups
                              : vk::PipelineShaderStageCreateFlags{},
                 .stage = compute_stage,
                 .module = *code,
                 .pName = shader.interface.entry_point.c_str(),
                 .pSpecializationInfo = &specialisation},
       .layout = *layout});
  ShaderFacts facts = facts_of(shader, values);
  if (has_statistics) facts.registers = register_count(device, *handle);
  return {.interface = &shader.interface,
          .set_layouts = std::move(set_layouts),
          .layout = std::move(layout),
          .handle = std::move(handle),
          .facts = std::move(facts)};
}

}  // namespace

std::vector<Resource> bindings_of(const ShaderInterface& interface, GuardZones zones) {
  std::vector<Resource> bindings = interface.bindings();
  for (const Resource& one : interface.resources) {
    if (zones.image_guards != 0 && one.holds_texels() && one.index == 0)
      bindings.push_back({.set = one.set, .number = one.number + zones.image_guards});
  }
  return bindings;
}

const Pipeline& Pipelines::get(const ShaderId& id, GuardZones zones) {
  const std::pair key(id, zones);
  if (!pipelines_.contains(key))
    pipelines_.emplace(key, create_pipeline(device_, compiled_, id, shaders_.get(id), zones));
  return pipelines_.at(key);
}

}  // namespace vkdrift
