#include "kernels/vulkan/allocations.hpp"

#include <algorithm>
#include <map>

#include "kernels/plan/guards.hpp"

namespace vkdrift {

DeviceAllocations::DeviceAllocations(const Device& device, Memory& memory, Pipelines& pipelines,
                                     const Plan& plan)
    : device_(device), memory_(memory), plan_(plan) {
  measure(pipelines);
  // The back one holds the overrun of a whole large workgroup.
  constexpr GuardZones wanted{.front = 4096, .back = 32768};

  const bool fit = std::ranges::all_of(bounds_, [&](const Bounds& bounds) {
    return wanted.front + bounds.end + wanted.back <= device.capabilities().largest_buffer();
  });
  if (fit) zones_ = wanted;

  for (const Allocation& allocation : plan.allocations) {
    Bounds& bounds = bounds_[held_.size()];
    if (allocation.image) {
      DeviceImage image = create_image(device, memory, *allocation.image, allocation.dtype);
      bounds = {.writable = image.byte_size, .end = image.byte_size};
      held_.emplace_back(std::move(image));
    } else {
      bounds.front = zones_.front;
      bounds.end += zones_.back;
      held_.emplace_back(memory.allocate(bounds.front + bounds.end));
    }
  }
}

void DeviceAllocations::measure(Pipelines& pipelines) {
  for (const Allocation& allocation : plan_.allocations)
    bounds_.push_back({.writable = allocation.size, .end = allocation.padded_size()});
  for (const Pass& pass : plan_.passes) {
    const auto* dispatch = std::get_if<Dispatch>(&pass.work);
    for (std::size_t slot = 0; slot < pass.bindings.size(); ++slot) {
      const std::size_t stride =
          dispatch != nullptr ? pipelines.interface_of(dispatch->shader).resources.at(slot).stride
                              : word_size;
      const AllocationId id = plan_.views[pass.bindings[slot].view].allocation;
      const std::size_t end = round_up(plan_.allocations[id].size, stride);
      bounds_[id].end = std::max(bounds_[id].end, round_up(end, buffer_padding));
      if (pass.bindings[slot].writes) bounds_[id].writable = std::max(bounds_[id].writable, end);
    }
  }
}

vk::DescriptorBufferInfo DeviceAllocations::range(AllocationId id, std::size_t stride) const {
  const std::size_t size =
      zones_.front + round_up(plan_.allocations[id].size, stride) + zones_.back;
  return {.buffer = std::get<DeviceBuffer>(held_[id]).handle(),
          .range = size > 0 ? size : VK_WHOLE_SIZE};
}

void DeviceAllocations::record_zeroing(const Commands& commands, AllocationId id) const {
  const std::size_t size = round_up(plan_.allocations[id].size, word_size);
  if (size > 0)
    commands.fillBuffer(std::get<DeviceBuffer>(held_[id]).handle(), zones_.front, size, 0);
}

DeviceBuffer DeviceAllocations::bytes_of(AllocationId id) const {
  const auto* image = std::get_if<DeviceImage>(&held_[id]);
  return image != nullptr ? copy_to_buffer(device_, memory_, *image)
                          : std::get<DeviceBuffer>(held_[id]);
}

void DeviceAllocations::put_back(AllocationId id, const DeviceBuffer& bytes) const {
  if (const auto* image = std::get_if<DeviceImage>(&held_[id]))
    copy_to_image(device_, bytes, *image);
}

void DeviceAllocations::fill(std::span<const Fill> fills) {
  std::map<AllocationId, DeviceBuffer> targets;
  for (const Fill& fill : fills) {
    if (!targets.contains(fill.allocation)) targets[fill.allocation] = bytes_of(fill.allocation);
  }
  device_.run([&](const Commands& commands) {
    for (const auto& [id, offset, size, word] : fills)
      commands.fillBuffer(targets[id].handle(), bounds_[id].front + offset, size, word);
  });
  for (const auto& [id, bytes] : targets) put_back(id, bytes);
}

void DeviceAllocations::write(AllocationId id, std::size_t offset,
                              std::span<const std::byte> bytes) {
  const DeviceBuffer target = bytes_of(id);
  memory_.upload(bytes, target, bounds_[id].front + offset);
  put_back(id, target);
}

void DeviceAllocations::read(AllocationId id, std::int64_t offset, std::size_t size,
                             const Reader& take) {
  memory_.download(bytes_of(id), bounds_[id].front + offset, size, take);
}

}  // namespace vkdrift
