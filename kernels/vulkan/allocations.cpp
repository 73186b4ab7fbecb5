#include "kernels/vulkan/allocations.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "kernels/plan/guards.hpp"
#include "kernels/shader/arguments.hpp"

namespace vkdrift {

DeviceAllocations::DeviceAllocations(const Device& device, Memory& memory, Pipelines& pipelines,
                                     const Plan& plan)
    : device_(device), memory_(memory), plan_(plan) {
  const std::size_t unit = measure(pipelines);
  // The back one holds the overrun of a whole large workgroup.
  const GuardZones wanted{.front = 4096, .back = static_cast<std::uint32_t>(round_up(32768, unit))};
  const bool fit =
      unit <= 1U << 24U && std::ranges::all_of(bounds_, [&](const Bounds& bounds) {
        return wanted.front + bounds.end + wanted.back <= device.capabilities().largest_buffer();
      });
  if (fit) zones_ = wanted;

  for (const Allocation& allocation : plan.allocations) {
    Bounds& bounds = bounds_[held_.size()];
    if (allocation.image) {
      const auto& image =
          std::get<DeviceImage>(held_.emplace_back(DeviceImage(device, memory, *allocation.image)));
      bounds = {.writable = image.guard_offset(), .end = image.size()};
    } else {
      bounds.front = zones_.front;
      bounds.end += zones_.back;
      held_.emplace_back(memory.allocate(bounds.front + bounds.end));
    }
  }
}

std::size_t DeviceAllocations::measure(Pipelines& pipelines) {
  for (const Allocation& allocation : plan_.allocations)
    bounds_.push_back({.writable = allocation.size, .end = allocation.padded_size()});
  std::size_t unit = word_size;
  for (const Pass& pass : plan_.passes) {
    const auto* dispatch = std::get_if<Dispatch>(&pass.work);
    const CompiledShader* shader =
        dispatch != nullptr ? &pipelines.compiled(dispatch->shader) : nullptr;
    if (shader != nullptr && unit < UINT32_MAX) unit = std::lcm(unit, shader->guarding.length_unit);
    for (std::size_t slot = 0;
         slot < pass.bindings.size() && !std::holds_alternative<Copy>(pass.work); ++slot) {
      const AllocationId id = plan_.views[pass.bindings[slot].view].allocation;
      const std::size_t end =
          (shader != nullptr ? shader->interface.resources.at(slot) : Resource())
              .rounded(plan_.allocations[id].size);
      bounds_[id].end = std::max(bounds_[id].end, round_up(end, buffer_padding));
      if (pass.bindings[slot].writes) bounds_[id].writable = std::max(bounds_[id].writable, end);
    }
  }
  return unit;
}

vk::DescriptorBufferInfo DeviceAllocations::range(const Binding& binding, const Resource& resource,
                                                  GuardZones seen) const {
  const AllocationId id = plan_.views[binding.view].allocation;
  const Window window = window_of(plan_, binding, resource);
  std::size_t size = seen.front + window.size + seen.back;
  // A uniform block has no length to ask for, and its members do not move.
  if (resource.kind == ResourceKind::uniform) {
    seen.front = 0;
    size = std::min(bounds_[id].end - window.start,
                    device_.capabilities().more_limits.at("maxUniformBufferRange"));
  }
  return {.buffer = std::get<DeviceBuffer>(held_[id]).handle(),
          .offset = zones_.front - seen.front + window.start,
          .range = std::max<std::size_t>(size, 1)};
}

void DeviceAllocations::record_copy(const Commands& commands, AllocationId from,
                                    AllocationId to) const {
  const vk::Buffer source = std::get<DeviceBuffer>(held_[from]).handle();
  if (plan_.allocations[to].image) return image(to).record_write(commands, source, zones_.front);
  commands.copyBuffer(source, std::get<DeviceBuffer>(held_[to]).handle(),
                      vk::BufferCopy{zones_.front, zones_.front, plan_.allocations[to].size});
}

void DeviceAllocations::record_zeroing(const Commands& commands, AllocationId id) const {
  const std::size_t size = round_up(plan_.allocations[id].size, word_size);
  if (size > 0)
    commands.fillBuffer(std::get<DeviceBuffer>(held_[id]).handle(), zones_.front, size, 0);
}

DeviceBuffer DeviceAllocations::bytes_of(AllocationId id) const {
  if (!plan_.allocations[id].image) return std::get<DeviceBuffer>(held_[id]);
  DeviceBuffer bytes = memory_.allocate(image(id).size());
  device_.run([&](const Commands& commands) { image(id).record_save(commands, bytes.handle()); });
  return bytes;
}

void DeviceAllocations::put_back(AllocationId id, const DeviceBuffer& bytes) const {
  if (plan_.allocations[id].image)
    device_.run([&](const Commands& commands) { image(id).record_load(commands, bytes.handle()); });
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
