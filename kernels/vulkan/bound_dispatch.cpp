#include "kernels/vulkan/execution.hpp"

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
       .maxSets = static_cast<std::uint32_t>(interface.set_count()),
       .poolSizeCount = static_cast<std::uint32_t>(sizes.size()),
       .pPoolSizes = sizes.data()});
}

std::vector<vk::raii::DescriptorSet> allocate_sets(const Device& device, vk::DescriptorPool pool,
                                                   const Pipeline& pipeline) {
  const auto layouts = handles_of(pipeline.set_layouts);
  return device.handle().allocateDescriptorSets(
      {.descriptorPool = pool,
       .descriptorSetCount = static_cast<std::uint32_t>(layouts.size()),
       .pSetLayouts = layouts.data()});
}

}  // namespace

BoundDispatch::BoundDispatch(const Device& device, Memory& memory, Pipelines& pipelines,
                             const Plan& plan, const Pass& pass,
                             const DeviceAllocations& allocations)
    : dispatch_(std::get<Dispatch>(pass.work)),
      pipeline_(pipelines.get(dispatch_.shader, allocations.zones())),
      pool_(create_pool(device, *pipeline_.interface)),
      sets_(allocate_sets(device, *pool_, pipeline_)) {
  const ShaderInterface& interface = *pipeline_.interface;
  check_bindings(plan, pass, interface);
  const auto bind = [&](const auto& place, vk::DescriptorType type,
                        const vk::DescriptorBufferInfo& range, vk::ImageView view) {
    const vk::DescriptorImageInfo image_info{.sampler = pipelines.sampler(),
                                             .imageView = view,
                                             .imageLayout = vk::ImageLayout::eGeneral};
    const vk::WriteDescriptorSet write{.dstSet = *sets_[place.set],
                                       .dstBinding = place.number,
                                       .descriptorCount = 1,
                                       .descriptorType = type,
                                       .pImageInfo = view ? &image_info : nullptr,
                                       .pBufferInfo = view ? nullptr : &range};
    device.handle().updateDescriptorSets(write, {});
  };
  for (std::size_t slot = 0; slot < pass.bindings.size(); ++slot) {
    const Resource& resource = interface.resources[slot];
    const AllocationId id = plan.views[pass.bindings[slot].view].allocation;
    if (resource.kind == ResourceKind::buffer) {
      bind(resource, descriptor_type(resource.kind), allocations.range(id, resource.stride), {});
    } else {
      bind(resource, descriptor_type(resource.kind), {}, allocations.image_view(id));
    }
  }
  PackedArguments packed = pack_arguments(dispatch_.arguments, interface);
  push_constants_ = std::move(packed.push_constants);
  for (std::size_t i = 0; i < packed.uniform_blocks.size(); ++i) {
    const DeviceBuffer& block =
        uniform_blocks_.emplace_back(memory.uniform_block(packed.uniform_blocks[i]));
    bind(interface.uniform_blocks[i], vk::DescriptorType::eUniformBuffer,
         {.buffer = block.handle(), .range = VK_WHOLE_SIZE}, {});
  }
}

void BoundDispatch::record(const Commands& commands) const {
  commands.bindPipeline(vk::PipelineBindPoint::eCompute, *pipeline_.handle);
  commands.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *pipeline_.layout, 0,
                              handles_of(sets_), {});
  if (!push_constants_.empty()) {
    commands.pushConstants<std::byte>(*pipeline_.layout, vk::ShaderStageFlagBits::eCompute, 0,
                                      push_constants_);
  }
  const auto [x, y, z] = dispatch_.workgroups;
  commands.dispatch(x, y, z);
}

}  // namespace vkdrift
