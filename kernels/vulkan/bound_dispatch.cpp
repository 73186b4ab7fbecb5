#include "kernels/vulkan/bound_dispatch.hpp"

#include "kernels/shader/arguments.hpp"

namespace vkdrift {
namespace {

vk::raii::DescriptorPool create_pool(const Device& device, const ShaderInterface& interface) {
  // At least one, because a pool cannot be empty.
  std::vector<vk::DescriptorPoolSize> sizes(
      interface.uniform_blocks.size() + 1,
      {.type = vk::DescriptorType::eUniformBuffer, .descriptorCount = 1});
  for (const Resource& resource : interface.resources) {
    sizes.push_back({.type = descriptor_type(resource.kind), .descriptorCount = 1});
  }
  return device.handle().createDescriptorPool(
      {.flags = vk::DescriptorPoolCreateFlagBits::eFreeDescriptorSet,
       .maxSets = 1,
       .poolSizeCount = static_cast<std::uint32_t>(sizes.size()),
       .pPoolSizes = sizes.data()});
}

vk::raii::DescriptorSet allocate_set(const Device& device, vk::DescriptorPool pool,
                                     const Pipeline& pipeline) {
  auto sets = device.handle().allocateDescriptorSets(
      {.descriptorPool = pool, .descriptorSetCount = 1, .pSetLayouts = &*pipeline.set_layout});
  return std::move(sets.front());
}

}  // namespace

BoundDispatch::BoundDispatch(const Device& device, Memory& memory, Pipelines& pipelines,
                             const Plan& plan, const Pass& pass, const DeviceTensors& tensors)
    : dispatch_(std::get<Dispatch>(pass.work)),
      pipeline_(pipelines.get(dispatch_.shader)),
      pool_(create_pool(device, *pipeline_.interface)),
      descriptors_(allocate_set(device, *pool_, pipeline_)) {
  const ShaderInterface& interface = *pipeline_.interface;
  check_bindings(plan, pass, interface);
  const auto bind = [&](std::uint32_t number, vk::DescriptorType type, vk::Buffer buffer,
                        vk::ImageView view) {
    const vk::DescriptorBufferInfo buffer_info{.buffer = buffer, .range = VK_WHOLE_SIZE};
    const vk::DescriptorImageInfo image_info{.sampler = pipelines.sampler(),
                                             .imageView = view,
                                             .imageLayout = vk::ImageLayout::eGeneral};
    const vk::WriteDescriptorSet write{.dstSet = *descriptors_,
                                       .dstBinding = number,
                                       .descriptorCount = 1,
                                       .descriptorType = type,
                                       .pImageInfo = view ? &image_info : nullptr,
                                       .pBufferInfo = buffer ? &buffer_info : nullptr};
    device.handle().updateDescriptorSets(write, {});
  };
  for (std::size_t slot = 0; slot < pass.bindings.size(); ++slot) {
    const Resource& resource = interface.resources[slot];
    const BufferId id = pass.bindings[slot].buffer;
    if (resource.kind == ResourceKind::buffer) {
      bind(resource.number, descriptor_type(resource.kind), tensors.buffer(id), {});
    } else {
      bind(resource.number, descriptor_type(resource.kind), {}, tensors.view(id));
    }
  }
  PackedArguments packed = pack_arguments(dispatch_.arguments, interface);
  push_constants_ = std::move(packed.push_constants);
  for (std::size_t i = 0; i < packed.uniform_blocks.size(); ++i) {
    const DeviceBuffer& block =
        uniform_blocks_.emplace_back(memory.uniform_block(packed.uniform_blocks[i]));
    bind(interface.uniform_blocks[i].number, vk::DescriptorType::eUniformBuffer, *block.buffer, {});
  }
}

void BoundDispatch::record(const vk::raii::CommandBuffer& commands) const {
  commands.bindPipeline(vk::PipelineBindPoint::eCompute, *pipeline_.handle);
  commands.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *pipeline_.layout, 0, *descriptors_,
                              {});
  if (!push_constants_.empty()) {
    commands.pushConstants<std::byte>(*pipeline_.layout, vk::ShaderStageFlagBits::eCompute, 0,
                                      push_constants_);
  }
  const auto [x, y, z] = dispatch_.workgroups;
  commands.dispatch(x, y, z);
}

}  // namespace vkdrift
