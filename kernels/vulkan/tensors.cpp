#include "kernels/vulkan/tensors.hpp"

namespace vkdrift {

namespace {

// The back one holds the overrun of a whole large workgroup.
constexpr Margins guard_margins{.front = 4096, .back = 32768};
constexpr std::size_t word_size = 4;

}  // namespace

DeviceTensors::DeviceTensors(const Device& device, Memory& memory, Pipelines& pipelines,
                             const Plan& plan, const NamedTensors& inputs)
    : device_(device), memory_(memory), plan_(plan) {
  measure(pipelines);
  for (BufferId id = 0; id < plan.buffers.size(); ++id) {
    const Buffer& wanted = plan.buffers[id];
    if (wanted.image) {
      held_.emplace_back(create_image(device, memory, *wanted.image, wanted.type.dtype));
      continue;
    }
    held_.emplace_back(memory.allocate(margins_.front + extents_[id].bound + margins_.back));
    if (wanted.role == Role::input) {
      memory.upload(input_for(wanted, inputs).bytes(), buffer(id), margins_.front);
    } else if (wanted.role == Role::constant) {
      memory.upload(Tensor::filled(wanted.type, wanted.constant).bytes(), buffer(id),
                    margins_.front);
    }
  }
  reset({});
}

void DeviceTensors::measure(Pipelines& pipelines) {
  for (const Buffer& buffer : plan_.buffers) {
    const std::size_t contents = buffer.memory_type().byte_size();
    extents_.push_back({.contents = contents, .writable = contents, .bound = buffer.padded_size()});
  }
  for (const Pass& pass : plan_.passes) {
    const auto* dispatch = std::get_if<Dispatch>(&pass.work);
    for (std::size_t slot = 0; slot < pass.bindings.size(); ++slot) {
      const std::size_t stride =
          dispatch != nullptr ? pipelines.interface_of(dispatch->shader).resources.at(slot).stride
                              : word_size;
      Extent& extent = extents_[pass.bindings[slot].buffer];
      const std::size_t end = round_up(extent.contents, stride);
      extent.bound = std::max(extent.bound, round_up(end, buffer_padding));
      if (pass.bindings[slot].writes) extent.writable = std::max(extent.writable, end);
    }
  }
  const Capabilities& device = device_.capabilities();
  const bool fits = std::all_of(extents_.begin(), extents_.end(), [&](const Extent& extent) {
    return guard_margins.front + extent.bound + guard_margins.back <=
           std::min(device.max_buffer_range, device.max_allocation);
  });
  if (fits) margins_ = guard_margins;
}

vk::DescriptorBufferInfo DeviceTensors::range(BufferId id, std::size_t stride) const {
  const std::size_t size = margins_.front + round_up(extents_[id].contents, stride) + margins_.back;
  return {.buffer = buffer(id).handle(), .range = size > 0 ? size : VK_WHOLE_SIZE};
}

void DeviceTensors::record_fill(const vk::raii::CommandBuffer& commands, BufferId id,
                                std::uint32_t word) const {
  const std::size_t size = round_up(extents_[id].contents, word_size);
  if (size > 0) commands.fillBuffer(buffer(id).handle(), margins_.front, size, word);
}

Tensor DeviceTensors::read(BufferId id) {
  Tensor tensor(plan_.buffers.at(id).memory_type());
  if (const auto* image = std::get_if<DeviceImage>(&held_[id])) {
    memory_.download(copy_to_buffer(device_, memory_, *image), tensor.bytes());
  } else {
    memory_.download(buffer(id), tensor.bytes(), margins_.front);
  }
  return tensor;
}

void DeviceTensors::record_reset(const vk::raii::CommandBuffer& commands, BufferId id) const {
  const Buffer& wanted = plan_.buffers[id];
  const std::size_t end = round_up(extents_[id].contents, word_size);
  const auto fill_guard = [&](std::size_t offset, std::size_t size) {
    if (size > 0) commands.fillBuffer(buffer(id).handle(), offset, size, guard_of(id));
  };
  fill_guard(0, margins_.front);
  fill_guard(margins_.front + end, extents_[id].bound - end + margins_.back);
  if (!wanted.is_given())
    record_fill(commands, id, contents_word(wanted.type.dtype, poisons_.contents));
}

void DeviceTensors::reset(Poisons poisons) {
  poisons_ = poisons;
  device_.execute(device_.record([&](const vk::raii::CommandBuffer& commands) {
    for (BufferId id = 0; id < held_.size(); ++id) {
      if (!plan_.buffers[id].image) record_reset(commands, id);
    }
  }));
  for (BufferId id = 0; id < held_.size(); ++id) {
    if (const auto* image = std::get_if<DeviceImage>(&held_[id])) {
      fill_image(device_, memory_, *image,
                 contents_word(plan_.buffers[id].type.dtype, poisons.contents));
      continue;
    }
    // A fill writes only whole words.
    const std::size_t contents = extents_[id].contents;
    std::vector<std::byte> rest_of_word(round_up(contents, word_size) - contents);
    fill_zone(rest_of_word, static_cast<std::int64_t>(contents), guard_of(id));
    memory_.upload(rest_of_word, buffer(id), margins_.front + contents);
  }
}

StrayWrites DeviceTensors::stray_writes(BufferId id) {
  StrayWrites strays;
  if (plan_.buffers.at(id).image) return strays;
  const DType dtype = plan_.buffers[id].type.dtype;
  const auto scan = [&](std::int64_t offset, std::size_t size) {
    std::vector<std::byte> zone(size);
    memory_.download(buffer(id), zone, margins_.front + offset);
    strays.scan(zone, offset, dtype, guard_of(id));
  };
  const std::size_t end = round_up(extents_[id].writable, size_of(dtype));
  scan(-static_cast<std::int64_t>(margins_.front), margins_.front);
  scan(static_cast<std::int64_t>(end), extents_[id].bound - end + margins_.back);
  return strays;
}

}  // namespace vkdrift
