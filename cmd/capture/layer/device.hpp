#pragma once

#include <list>
#include <mutex>
#include <set>
#include <unordered_map>

#include "cmd/capture/layer/objects.hpp"
#include "cmd/capture/layer/staging.hpp"

namespace vkdrift::capture {

template <typename Handle, typename Object>
class Table {
 public:
  void add(Handle handle, Object object) {
    objects_[handle] = std::make_shared<Object>(std::move(object));
  }
  void erase(Handle handle) { objects_.erase(handle); }
  /// Null for a handle that is unknown.
  std::shared_ptr<Object> operator[](Handle handle) const {
    const auto found = objects_.find(handle);
    return found != objects_.end() ? found->second : nullptr;
  }

 private:
  std::unordered_map<Handle, std::shared_ptr<Object>> objects_;
};

/// A command buffer of the layer's that ends a batch, and the event that it sets. The program's
/// fences and semaphores cover it, so the layer never has to wait.
struct Tail {
  std::uint32_t queue_family = 0;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  VkEvent event = VK_NULL_HANDLE;
};

struct Batch {
  Tail tail;
  std::vector<std::pair<std::uint64_t, std::shared_ptr<Snapshot>>> dispatches;  ///< by number
};

struct CommandPool {
  std::uint32_t queue_family = 0;
  std::set<VkCommandBuffer> members;
};

struct Device {
  VkDevice handle = VK_NULL_HANDLE;
  Calls next;
  PFN_vkSetDeviceLoaderData set_loader_data = nullptr;
  Record start;  ///< what all its dispatches share
  std::unique_ptr<Staging> staging;

  Table<VkBuffer, Buffer> buffers;
  std::multimap<VkDeviceAddress, std::weak_ptr<Buffer>> addressed;
  Table<VkBufferView, TexelView> buffer_views;
  Table<VkImage, VkImageCreateInfo> images;
  Table<VkImageView, TexelView> image_views;
  std::set<VkSampler> filtering_samplers;
  Table<VkShaderModule, Module> modules;
  Table<VkPipeline, Pipeline> pipelines;
  Table<VkPipelineLayout, PipelineLayout> pipeline_layouts;
  Table<VkDescriptorSetLayout, SetLayout> set_layouts;
  Table<VkDescriptorSet, DescriptorSet> sets;
  std::map<VkDescriptorPool, std::set<VkDescriptorSet>> descriptor_pools;
  Table<VkDescriptorUpdateTemplate, UpdateTemplate> templates;
  std::map<VkCommandPool, CommandPool> command_pools;
  std::unordered_map<VkCommandBuffer, CommandBuffer> command_buffers;

  std::list<Batch> pending;
  std::vector<Tail> idle_tails;
  std::map<std::uint32_t, VkCommandPool> tail_pools;  ///< by queue family
};

/// Guards all of the layer's state. It is never held while the driver may block.
std::unique_lock<std::recursive_mutex> lock_layer();

/// Of a device, a queue or a command buffer.
Device& device_of(const void* handle);

/// Gives the journal the batches that have run.
void drain(Device& device);
/// Before the device goes.
void destroy_tails(Device& device);

void write_descriptors(const Device& device, DescriptorSet& set, const VkWriteDescriptorSet& write);
void write_descriptors(const Device& device, DescriptorSet& set, const UpdateTemplate& by,
                       const void* data);

/// The hook that creates an object, and then calls `note(device, info, handle)`.
template <auto call, auto note, typename Info, typename Handle>
VkResult created(VkDevice handle, const Info* info, const VkAllocationCallbacks* allocator,
                 Handle* object) {
  Device& device = device_of(handle);
  const VkResult result = (device.next.*call)(handle, info, allocator, object);
  const auto lock = lock_layer();
  if (result == VK_SUCCESS) note(device, *info, *object);
  return result;
}

/// It is forgotten first, since another thread may get its handle at once.
template <auto call, auto table, typename Handle>
void destroyed(VkDevice handle, Handle object, const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  {
    const auto lock = lock_layer();
    (device.*table).erase(object);
  }
  (device.next.*call)(handle, object, allocator);
}

/// The hook that calls `note(device, arguments...)`, and then passes the call on.
template <auto call, auto note, typename Handle, typename... Arguments>
auto noted(Handle handle, Arguments... arguments) {
  Device& device = device_of(handle);
  {
    const auto lock = lock_layer();
    if constexpr (std::is_same_v<Handle, VkCommandBuffer>) {
      note(device, device.command_buffers[handle].recording, arguments...);
    } else {
      note(device, arguments...);
    }
  }
  return (device.next.*call)(handle, arguments...);
}

#define VKDRIFT_CREATED(name, note) VKDRIFT_HOOK(name, created<&Calls::name, note>)
#define VKDRIFT_DESTROYED(name, table) VKDRIFT_HOOK(name, destroyed<&Calls::name, &Device::table>)
#define VKDRIFT_NOTED(name, note) VKDRIFT_HOOK(name, noted<&Calls::name, note>)

}  // namespace vkdrift::capture
