#include "kernels/vulkan/pipelines.hpp"

#include <utility>
#include <vector>

namespace vkdrift {
namespace {

constexpr auto compute_stage = vk::ShaderStageFlagBits::eCompute;

vk::raii::DescriptorSetLayout create_set_layout(const vk::raii::Device& device,
                                                const ShaderInterface& interface) {
  std::vector<vk::DescriptorSetLayoutBinding> bindings;
  bindings.reserve(interface.bindings.size());
  for (const StorageBinding& binding : interface.bindings) {
    bindings.push_back({.binding = binding.number,
                        .descriptorType = vk::DescriptorType::eStorageBuffer,
                        .descriptorCount = 1,
                        .stageFlags = compute_stage});
  }
  return device.createDescriptorSetLayout(
      {.bindingCount = static_cast<std::uint32_t>(bindings.size()), .pBindings = bindings.data()});
}

Pipeline create_pipeline(const vk::raii::Device& device, const CompiledShader& shader) {
  vk::raii::DescriptorSetLayout set_layout = create_set_layout(device, shader.interface);
  const vk::PushConstantRange push{.stageFlags = compute_stage,
                                   .size = static_cast<std::uint32_t>(shader.interface.push_size)};
  vk::raii::PipelineLayout layout =
      device.createPipelineLayout({.setLayoutCount = 1,
                                   .pSetLayouts = &*set_layout,
                                   .pushConstantRangeCount = push.size > 0 ? 1U : 0U,
                                   .pPushConstantRanges = &push});
  const vk::raii::ShaderModule code = device.createShaderModule(
      {.codeSize = shader.spirv.size() * sizeof(std::uint32_t), .pCode = shader.spirv.data()});
  vk::raii::Pipeline handle = device.createComputePipeline(
      nullptr,
      {.stage = {.stage = compute_stage, .module = *code, .pName = "main"}, .layout = *layout});
  return {.interface = &shader.interface,
          .set_layout = std::move(set_layout),
          .layout = std::move(layout),
          .handle = std::move(handle)};
}

}  // namespace

const Pipeline& Pipelines::get(const ShaderId& id) {
  auto found = pipelines_.find(id);
  if (found == pipelines_.end()) {
    found = pipelines_.emplace(id, create_pipeline(device_.handle(), shaders_.get(id))).first;
  }
  return found->second;
}

}  // namespace vkdrift
