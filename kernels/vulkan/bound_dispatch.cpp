#include "kernels/vulkan/execution.hpp"

#include "kernels/shader/arguments.hpp"

namespace vkdrift {
namespace {

vk::raii::DescriptorPool create_pool(const Device& device, const ShaderInterface& interface,
                                     GuardZones zones) {
  // A pool cannot be empty.
  std::vector<vk::DescriptorPoolSize> sizes{{vk::DescriptorType::eUniformBuffer, 1}};
  for (const Resource& one : bindings_of(interface, zones))
    sizes.push_back({descriptor_type(one.kind), one.count});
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
                             const DeviceAllocations& allocations, GuardZones zones)
    : device_(device),
      sampler_(pipelines.sampler()),
      dispatch_(std::get<Dispatch>(pass.work)),
      pipeline_(pipelines.get(dispatch_.shader, zones)),
      pool_(create_pool(device, *pipeline_.interface, zones)),
      sets_(allocate_sets(device, *pool_, pipeline_)) {
  const ShaderInterface& interface = *pipeline_.interface;
  check_bindings(plan, pass, interface);
  const auto allocation_at = [&](std::size_t slot) {
    return plan.views[pass.bindings[slot].view].allocation;
  };
  for (std::size_t slot = 0; slot < pass.bindings.size(); ++slot) {
    const Resource& resource = interface.resources[slot];
    if (resource.holds_texels()) {
      const DeviceImage& image = allocations.image(allocation_at(slot));
      bind(resource, {}, &image);
      if (zones.image_guards != 0 && resource.index == 0)
        bind({.set = resource.set, .number = resource.number + zones.image_guards},
             {image.guard(), 0, VK_WHOLE_SIZE});
    } else if (resource.kind != ResourceKind::address) {
      bind(resource, allocations.range(pass.bindings[slot], resource, zones));
    }
  }
  for (Resource sampler : interface.samplers) {
    for (; sampler.index < sampler.count; ++sampler.index) bind(sampler, {});
  }

  PackedArguments packed = pack_arguments(dispatch_.arguments, interface);
  for (const AddressPlace& place : packed.addresses) {
    const vk::DeviceAddress address = allocations.address(allocation_at(place.slot)) +
                                      pass.bindings[place.slot].window.value_or(Window()).start;
    std::memcpy(&(place.block == 0 ? packed.push_constants
                                   : packed.uniform_blocks[place.block - 1])[place.offset],
                &address, sizeof(address));
  }
  push_constants_ = std::move(packed.push_constants);
  for (std::size_t i = 0; i < packed.uniform_blocks.size(); ++i) {
    const DeviceBuffer& block =
        uniform_blocks_.emplace_back(memory.uniform_block(packed.uniform_blocks[i]));
    bind(interface.uniform_blocks[i].as_tensor,
         {block.handle(), 0, round_up(packed.uniform_blocks[i].size(), 16)});
  }
}

void BoundDispatch::bind(const Resource& place, vk::DescriptorBufferInfo range,
                         const DeviceImage* image) const {
  const vk::DescriptorImageInfo image_info{
      sampler_, image != nullptr ? image->view() : vk::ImageView(), vk::ImageLayout::eGeneral};
  const vk::BufferView texel_view = image != nullptr ? image->texel_view() : vk::BufferView();
  const vk::WriteDescriptorSet write{
      .dstSet = *sets_[place.set],
      .dstBinding = place.number,
      .dstArrayElement = place.index,
      .descriptorCount = 1,
      .descriptorType = descriptor_type(place.kind),
      .pImageInfo = place.kind <= ResourceKind::storage_image ? &image_info : nullptr,
      .pBufferInfo = range.buffer ? &range : nullptr,
      .pTexelBufferView = texel_view ? &texel_view : nullptr};
  device_.handle().updateDescriptorSets(write, {});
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
