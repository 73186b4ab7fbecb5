// The lives of command buffers, and the dispatches in them.

#include "cmd/capture/layer/snapshot.hpp"

namespace vkdrift::capture {
namespace {

void note_command_pool(Device& device, const VkCommandPoolCreateInfo& info, VkCommandPool handle) {
  device.command_pools[handle] = {info.queueFamilyIndex};
}

VkResult allocate_command_buffers(VkDevice handle, const VkCommandBufferAllocateInfo* info,
                                  VkCommandBuffer* buffers) {
  Device& device = device_of(handle);
  const VkResult result = device.next.AllocateCommandBuffers(handle, info, buffers);
  const auto lock = lock_layer();
  CommandPool& pool = device.command_pools[info->commandPool];
  for (std::uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; ++i) {
    pool.members.insert(buffers[i]);
    device.command_buffers[buffers[i]] = {pool.queue_family};
  }
  return result;
}

void forget_command_buffers(Device& device, VkCommandPool pool, std::uint32_t count,
                            const VkCommandBuffer* buffers) {
  for (VkCommandBuffer buffer : std::span(buffers, count)) {
    device.command_buffers.erase(buffer);
    device.command_pools[pool].members.erase(buffer);
  }
}

void clear_command_pool(Device& device, VkCommandPool pool, VkCommandPoolResetFlags /*flags*/) {
  for (VkCommandBuffer buffer : device.command_pools[pool].members)
    device.command_buffers[buffer].recording = {};
}

void forget_command_pool(Device& device, VkCommandPool pool,
                         const VkAllocationCallbacks* /*allocator*/) {
  for (VkCommandBuffer buffer : device.command_pools[pool].members)
    device.command_buffers.erase(buffer);
  device.command_pools.erase(pool);
}

constexpr auto clear_recording = [](Device& /*device*/, Recording& state, auto /*more*/) {
  state = {};
};

void add_secondaries(Device& device, Recording& state, std::uint32_t count,
                     const VkCommandBuffer* buffers) {
  for (VkCommandBuffer buffer : std::span(buffers, count))
    append(state.dispatches, device.command_buffers[buffer].recording.dispatches);
}

void dispatch(VkCommandBuffer commands, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  Device& device = device_of(commands);
  record_with_snapshot(device, commands, {.workgroups = {x, y, z}},
                       [&] { device.next.CmdDispatch(commands, x, y, z); });
}

void dispatch_from_base(VkCommandBuffer commands, std::uint32_t base_x, std::uint32_t base_y,
                        std::uint32_t base_z, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  Device& device = device_of(commands);
  record_with_snapshot(
      device, commands, {.workgroups = {x, y, z}, .has_base = (base_x | base_y | base_z) != 0},
      [&] { device.next.CmdDispatchBaseKHR(commands, base_x, base_y, base_z, x, y, z); });
}

void dispatch_indirectly(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset) {
  Device& device = device_of(commands);
  record_with_snapshot(device, commands, {.indirect = buffer, .indirect_offset = offset},
                       [&] { device.next.CmdDispatchIndirect(commands, buffer, offset); });
}

}  // namespace

Hooks command_buffer_hooks() {
  return {VKDRIFT_CREATED(CreateCommandPool, note_command_pool),
          VKDRIFT_NOTED(ResetCommandPool, clear_command_pool),
          VKDRIFT_NOTED(DestroyCommandPool, forget_command_pool),
          VKDRIFT_HOOK(AllocateCommandBuffers, allocate_command_buffers),
          VKDRIFT_NOTED(FreeCommandBuffers, forget_command_buffers),
          VKDRIFT_NOTED(BeginCommandBuffer, clear_recording),
          VKDRIFT_NOTED(ResetCommandBuffer, clear_recording),
          VKDRIFT_NOTED(CmdExecuteCommands, add_secondaries),
          VKDRIFT_HOOK(CmdDispatch, dispatch),
          VKDRIFT_HOOK(CmdDispatchBaseKHR, dispatch_from_base),
          VKDRIFT_HOOK(CmdDispatchIndirect, dispatch_indirectly)};
}

}  // namespace vkdrift::capture
