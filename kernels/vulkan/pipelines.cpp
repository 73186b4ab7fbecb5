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
                                                              const ShaderInterface& interface) {
  std::vector<std::vector<vk::DescriptorSetLayoutBinding>> sets(interface.set_count());
  const auto add = [&](const auto& place, vk::DescriptorType type) {
    sets[place.set].push_back({.binding = place.number,
                               .descriptorType = type,
                               .descriptorCount = 1,
                               .stageFlags = compute_stage});
  };
  for (const Resource& resource : interface.resources)
    add(resource, descriptor_type(resource.kind));
  for (const ArgumentBlock& block : interface.uniform_blocks)
    add(block, vk::DescriptorType::eUniformBuffer);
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

Pipeline create_pipeline(const Device& owner, const PipelineCache& cache,
                         const CompiledShader& shader, GuardZones zones) {
  const vk::raii::Device& device = owner.handle();
  const bool has_statistics = owner.capabilities().features.contains("pipelineExecutableInfo");
  auto set_layouts = create_set_layouts(device, shader.interface);
  const auto sets = handles_of(set_layouts);
  const vk::PushConstantRange push{
      .stageFlags = compute_stage,
      .size = static_cast<std::uint32_t>(shader.interface.push_constants.size)};
  vk::raii::PipelineLayout layout =
      device.createPipelineLayout({.setLayoutCount = static_cast<std::uint32_t>(sets.size()),
                                   .pSetLayouts = sets.data(),
                                   .pushConstantRangeCount = push.size > 0 ? 1U : 0U,
                                   .pPushConstantRanges = &push});
  const Spirv spirv = with_standard_matrices(with_guard_zones(shader.spirv, zones));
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
  vk::raii::Pipeline handle = device.createComputePipeline(
      cache.handle(), {.flags = has_statistics ? vk::PipelineCreateFlagBits::eCaptureStatisticsKHR
                                               : vk::PipelineCreateFlags{},
                       .stage = {.stage = compute_stage,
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

vk::DescriptorType descriptor_type(ResourceKind kind) {
  if (kind == ResourceKind::buffer) return vk::DescriptorType::eStorageBuffer;
  return kind == ResourceKind::sampled_image ? vk::DescriptorType::eCombinedImageSampler
                                             : vk::DescriptorType::eStorageImage;
}

const Pipeline& Pipelines::get(const ShaderId& id, GuardZones zones) {
  const std::pair key(id, zones);
  if (!pipelines_.contains(key))
    pipelines_.emplace(key, create_pipeline(device_, compiled_, shaders_.get(id), zones));
  return pipelines_.at(key);
}

}  // namespace vkdrift
