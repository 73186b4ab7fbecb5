#include "kernels/vulkan/pipelines.hpp"

#include <utility>
#include <vector>

namespace vkdrift {
namespace {

constexpr auto compute_stage = vk::ShaderStageFlagBits::eCompute;

vk::raii::DescriptorSetLayout create_set_layout(const vk::raii::Device& device,
                                                const ShaderInterface& interface) {
  std::vector<vk::DescriptorSetLayoutBinding> bindings;
  const auto add = [&](std::uint32_t number, vk::DescriptorType type) {
    bindings.push_back({.binding = number,
                        .descriptorType = type,
                        .descriptorCount = 1,
                        .stageFlags = compute_stage});
  };
  for (const Resource& resource : interface.resources)
    add(resource.number, descriptor_type(resource.kind));
  for (const ArgumentBlock& block : interface.uniform_blocks)
    add(block.number, vk::DescriptorType::eUniformBuffer);
  return device.createDescriptorSetLayout(
      {.bindingCount = static_cast<std::uint32_t>(bindings.size()), .pBindings = bindings.data()});
}

Pipeline create_pipeline(const vk::raii::Device& device, const CompiledShader& shader) {
  vk::raii::DescriptorSetLayout set_layout = create_set_layout(device, shader.interface);
  const vk::PushConstantRange push{
      .stageFlags = compute_stage,
      .size = static_cast<std::uint32_t>(shader.interface.push_constants.size)};
  vk::raii::PipelineLayout layout =
      device.createPipelineLayout({.setLayoutCount = 1,
                                   .pSetLayouts = &*set_layout,
                                   .pushConstantRangeCount = push.size > 0 ? 1U : 0U,
                                   .pPushConstantRanges = &push});
  const vk::raii::ShaderModule code = device.createShaderModule(
      {.codeSize = shader.spirv.size() * sizeof(std::uint32_t), .pCode = shader.spirv.data()});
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
  vk::raii::Pipeline handle =
      device.createComputePipeline(nullptr, {.stage = {.stage = compute_stage,
                                                       .module = *code,
                                                       .pName = "main",
                                                       .pSpecializationInfo = &specialisation},
                                             .layout = *layout});
  return {.interface = &shader.interface,
          .set_layout = std::move(set_layout),
          .layout = std::move(layout),
          .handle = std::move(handle)};
}

}  // namespace

vk::DescriptorType descriptor_type(ResourceKind kind) {
  if (kind == ResourceKind::buffer) return vk::DescriptorType::eStorageBuffer;
  return kind == ResourceKind::sampled_image ? vk::DescriptorType::eCombinedImageSampler
                                             : vk::DescriptorType::eStorageImage;
}

const Pipeline& Pipelines::get(const ShaderId& id) {
  auto found = pipelines_.find(id);
  if (found == pipelines_.end()) {
    found = pipelines_.emplace(id, create_pipeline(device_.handle(), shaders_.get(id))).first;
  }
  return found->second;
}

}  // namespace vkdrift
