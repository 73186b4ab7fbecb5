// Submissions, and the calls at which their copies are collected.

#include <deque>

#include "cmd/capture/layer/device.hpp"
#include "cmd/capture/layer/journal.hpp"

namespace vkdrift::capture {
namespace {

/// Without commands if the device refuses.
Tail make_tail(Device& device, std::uint32_t family) {
  const Calls& next = device.next;
  VkCommandPool& pool = device.tail_pools[family];
  const VkCommandPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                          family};
  if (pool == VK_NULL_HANDLE &&
      next.CreateCommandPool(device.handle, &pool_info, nullptr, &pool) != VK_SUCCESS)
    return {};
  Tail tail{family};
  const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               nullptr, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  const VkEventCreateInfo event{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
  // Its event is set a moment before it has formally ended.
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                       VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
  if (next.AllocateCommandBuffers(device.handle, &allocation, &tail.commands) != VK_SUCCESS ||
      device.set_loader_data(device.handle, tail.commands) != VK_SUCCESS ||
      next.BeginCommandBuffer(tail.commands, &begin) != VK_SUCCESS ||
      next.CreateEvent(device.handle, &event, nullptr, &tail.event) != VK_SUCCESS)
    return {};
  const VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
  next.CmdPipelineBarrier(tail.commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                          VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1,
                          &to_host, 0, nullptr, 0, nullptr);
  next.CmdSetEvent(tail.commands, tail.event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  return next.EndCommandBuffer(tail.commands) == VK_SUCCESS ? tail : Tail();
}

Tail take_tail(Device& device, std::uint32_t family) {
  const auto idle = std::ranges::find(device.idle_tails, family, &Tail::queue_family);
  if (idle == device.idle_tails.end()) return make_tail(device, family);
  const Tail tail = *idle;
  device.idle_tails.erase(idle);
  return tail;
}

/// Returns the command buffer that must follow these, if any.
VkCommandBuffer add_batch(Device& device, const std::vector<VkCommandBuffer>& buffers,
                          bool can_grow) {
  Batch batch;
  for (VkCommandBuffer buffer : buffers) {
    for (const auto& snapshot : device.command_buffers[buffer].recording.dispatches) {
      const std::uint64_t number = journal()->next_number();
      if (snapshot) batch.dispatches.emplace_back(snapshot->last_submitted = number, snapshot);
    }
  }
  if (batch.dispatches.empty()) return VK_NULL_HANDLE;
  if (can_grow) batch.tail = take_tail(device, device.command_buffers[buffers[0]].queue_family);
  if (batch.tail.commands != VK_NULL_HANDLE)
    return device.pending.emplace_back(std::move(batch)).tail.commands;
  for (const auto& entry : batch.dispatches)
    journal()->omit(entry.second->record.name, "the layer cannot add to its submission");
  return VK_NULL_HANDLE;
}

void add_tail(Device& device, VkSubmitInfo& info, std::vector<VkCommandBuffer>& buffers) {
  buffers.assign(info.pCommandBuffers, info.pCommandBuffers + info.commandBufferCount);
  const bool is_for_group = find_in_chain<VkDeviceGroupSubmitInfo>(
                                info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO) != nullptr;
  if (VkCommandBuffer tail = add_batch(device, buffers, !is_for_group)) buffers.push_back(tail);
  info.pCommandBuffers = buffers.data();
  info.commandBufferCount = buffers.size();
}

void add_tail(Device& device, VkSubmitInfo2& info,
              std::vector<VkCommandBufferSubmitInfo>& buffers) {
  buffers.assign(info.pCommandBufferInfos, info.pCommandBufferInfos + info.commandBufferInfoCount);
  if (VkCommandBuffer tail =
          add_batch(device, transformed(buffers, &VkCommandBufferSubmitInfo::commandBuffer), true))
    buffers.push_back({VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, tail});
  info.pCommandBufferInfos = buffers.data();
  info.commandBufferInfoCount = buffers.size();
}

template <auto call, typename Entry, typename Info>
VkResult submit(VkQueue queue, std::uint32_t count, const Info* given, VkFence fence) {
  Device& device = device_of(queue);
  std::vector<Info> infos(given, given + count);
  std::deque<std::vector<Entry>> lists;
  {
    const auto lock = lock_layer();
    drain(device);
    for (Info& info : infos) add_tail(device, info, lists.emplace_back());
  }
  return (device.next.*call)(queue, count, infos.data(), fence);
}

/// What a program has waited for is on disk before it can crash.
template <auto call, typename Handle, typename... Arguments>
VkResult waited(Handle handle, Arguments... arguments) {
  Device& device = device_of(handle);
  const VkResult result = (device.next.*call)(handle, arguments...);
  const auto lock = lock_layer();
  if (result != VK_NOT_READY && result != VK_TIMEOUT) drain(device);
  if (result != VK_ERROR_DEVICE_LOST) return result;
  for (Batch& batch : device.pending) {
    for (const auto& entry : std::exchange(batch.dispatches, {}))
      journal()->omit(entry.second->record.name, "the device was lost before it had finished");
  }
  return result;
}

}  // namespace

void drain(Device& device) {
  if (device.pending.empty()) return;
  // A program may be far ahead of its device, and the later batches are then not worth asking
  // about.
  constexpr std::size_t most_unfinished = 256;
  std::size_t unfinished = 0;
  for (auto batch = device.pending.begin();
       batch != device.pending.end() && unfinished < most_unfinished;) {
    if (device.next.GetEventStatus(device.handle, batch->tail.event) != VK_EVENT_SET) {
      ++unfinished;
      ++batch;
      continue;
    }
    for (const auto& [number, snapshot] : batch->dispatches)
      journal()->add(device, *snapshot, number);
    device.next.ResetEvent(device.handle, batch->tail.event);
    device.idle_tails.push_back(batch->tail);
    batch = device.pending.erase(batch);
  }
  journal()->write_counts();
}

void destroy_tails(Device& device) {
  for (const Batch& batch : device.pending) device.idle_tails.push_back(batch.tail);
  for (const auto& entry : device.tail_pools)
    device.next.DestroyCommandPool(device.handle, entry.second, nullptr);
  for (const Tail& tail : device.idle_tails)
    device.next.DestroyEvent(device.handle, tail.event, nullptr);
}

Hooks queue_hooks() {
#define VKDRIFT_WAITED(name) VKDRIFT_HOOK(name, waited<&Calls::name>)
  return {VKDRIFT_HOOK(QueueSubmit, submit<&Calls::QueueSubmit, VkCommandBuffer>),
          VKDRIFT_HOOK(QueueSubmit2KHR, submit<&Calls::QueueSubmit2KHR, VkCommandBufferSubmitInfo>),
          VKDRIFT_WAITED(QueueWaitIdle),
          VKDRIFT_WAITED(DeviceWaitIdle),
          VKDRIFT_WAITED(WaitForFences),
          VKDRIFT_WAITED(GetFenceStatus),
          VKDRIFT_WAITED(WaitSemaphoresKHR),
          VKDRIFT_WAITED(GetSemaphoreCounterValueKHR)};
#undef VKDRIFT_WAITED
}

}  // namespace vkdrift::capture
