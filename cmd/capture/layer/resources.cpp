// Buffers, images, their views and samplers. Whatever a shader can reach is made copyable.

#include <fmt/core.h>

#include "cmd/capture/layer/device.hpp"

namespace vkdrift::capture {
namespace {

/// VkBufferUsageFlags2CreateInfo, which older headers lack. It replaces a buffer's own usage.
struct WideUsage {
  static constexpr auto structure_type = static_cast<VkStructureType>(1000470006);
  VkStructureType type;
  const void* next;
  std::uint64_t usage;
};

void note_buffer(Device& device, const VkBufferCreateInfo& info, VkBuffer handle) {
  const auto* wide = find_in_chain<WideUsage>(info.pNext, WideUsage::structure_type);
  const std::uint64_t usage = wide != nullptr ? wide->usage : info.usage;
  device.buffers.add(handle, {handle, info.size,
                              (usage & VK_BUFFER_USAGE_TRANSFER_SRC_BIT) != 0 &&
                                  (info.flags & VK_BUFFER_CREATE_PROTECTED_BIT) == 0});
}

VkResult create_buffer(VkDevice device, const VkBufferCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkBuffer* handle) {
  VkBufferCreateInfo copyable = *info;
  copyable.usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
  WideUsage wide{};
  if (const auto* given = find_in_chain<WideUsage>(info->pNext, WideUsage::structure_type);
      given != nullptr && given == info->pNext) {
    wide = {given->type, given->next, given->usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
    copyable.pNext = &wide;
  }
  return created<&Calls::CreateBuffer, note_buffer>(device, &copyable, allocator, handle);
}

void forget_buffer(Device& device, VkBuffer handle, const VkAllocationCallbacks* /*allocator*/) {
  const VkDeviceAddress address = device.buffers[handle] ? device.buffers[handle]->address : 0;
  device.buffers.erase(handle);
  for (auto [entry, end] = device.addressed.equal_range(address); entry != end;)
    entry = entry->second.expired() ? device.addressed.erase(entry) : std::next(entry);
}

void note_memory(Device& device, VkBuffer handle, VkDeviceMemory memory, VkDeviceSize offset) {
  if (const auto buffer = device.buffers[handle]) {
    buffer->memory = memory;
    buffer->memory_offset = offset;
  }
}

void note_memories(Device& device, std::uint32_t count, const VkBindBufferMemoryInfo* infos) {
  for (const VkBindBufferMemoryInfo& info : std::span(infos, count))
    note_memory(device, info.buffer, info.memory, info.memoryOffset);
}

VkDeviceAddress get_address(VkDevice handle, const VkBufferDeviceAddressInfo* info) {
  Device& device = device_of(handle);
  const VkDeviceAddress address = device.next.GetBufferDeviceAddressKHR(handle, info);
  const auto lock = lock_layer();
  if (const auto buffer = device.buffers[info->buffer]; buffer && buffer->address == 0)
    device.addressed.emplace(buffer->address = address, buffer);
  return address;
}

TexelView view_in(VkFormat format) {
  if (const std::optional<TexelFormat> known = texel_format_numbered(format))
    return {.shape = {.format = *known}};
  return {fmt::format("has texels of VkFormat {}, which vkdrift lacks", static_cast<int>(format))};
}

void note_buffer_view(Device& device, const VkBufferViewCreateInfo& info, VkBufferView handle) {
  TexelView view = view_in(info.format);
  const auto buffer = device.buffers[info.buffer];
  if (!buffer) return;
  if (view.obstacle.empty()) {
    view.shape.kind = ImageKind::texel_buffer;
    view.shape.width = std::min(info.range, buffer->size - info.offset) / view.shape.byte_size();
    view.range = {buffer, info.offset, view.shape.byte_size()};
  }
  device.buffer_views.add(handle, view);
}

void note_image(Device& device, const VkImageCreateInfo& info, VkImage handle) {
  device.images.add(handle, info);
}

VkResult create_image(VkDevice device, const VkImageCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkImage* handle) {
  VkImageCreateInfo copyable = *info;
  if ((info->usage & (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT)) != 0 &&
      texel_format_numbered(info->format))
    copyable.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
  return created<&Calls::CreateImage, note_image>(device, &copyable, allocator, handle);
}

bool is_swizzled(const VkComponentMapping& mapping) {
  const auto moves = [](VkComponentSwizzle given, VkComponentSwizzle own) {
    return given != VK_COMPONENT_SWIZZLE_IDENTITY && given != own;
  };
  return moves(mapping.r, VK_COMPONENT_SWIZZLE_R) || moves(mapping.g, VK_COMPONENT_SWIZZLE_G) ||
         moves(mapping.b, VK_COMPONENT_SWIZZLE_B) || moves(mapping.a, VK_COMPONENT_SWIZZLE_A);
}

std::string obstacle_in(const VkImageCreateInfo* image, const VkImageViewCreateInfo& view) {
  if (image == nullptr || (image->usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) == 0 ||
      image->samples != VK_SAMPLE_COUNT_1_BIT)
    return "is an image that cannot be copied";
  const VkImageSubresourceRange& part = view.subresourceRange;
  if (std::min(part.levelCount, image->mipLevels - part.baseMipLevel) > 1)
    return "has several mip levels";
  if (view.viewType % 4 != image->imageType || view.viewType > VK_IMAGE_VIEW_TYPE_2D_ARRAY)
    return "is a cube map, or a slice of a 3D image";
  return is_swizzled(view.components) ? "swizzles its channels" : "";
}

void note_image_view(Device& device, const VkImageViewCreateInfo& info, VkImageView handle) {
  const auto image = device.images[info.image];
  TexelView view = view_in(info.format);
  if (view.obstacle.empty()) view.obstacle = obstacle_in(image.get(), info);
  if (!view.obstacle.empty()) return device.image_views.add(handle, view);
  const VkImageSubresourceRange& part = info.subresourceRange;
  const auto at_level = [&](std::uint32_t full) { return std::max(full >> part.baseMipLevel, 1U); };
  view.image = info.image;
  view.extent = {at_level(image->extent.width), at_level(image->extent.height),
                 at_level(image->extent.depth)};
  view.layers = {VK_IMAGE_ASPECT_COLOR_BIT, part.baseMipLevel, part.baseArrayLayer,
                 std::min(part.layerCount, image->arrayLayers - part.baseArrayLayer)};
  view.shape = {static_cast<ImageKind>(info.viewType), view.extent.width, view.extent.height,
                view.extent.depth, view.shape.format};
  (view.shape.kind == ImageKind::d1_array ? view.shape.height : view.shape.depth) *=
      view.layers.layerCount;
  device.image_views.add(handle, view);
}

void note_sampler(Device& device, const VkSamplerCreateInfo& info, VkSampler handle) {
  const bool is_plain = info.magFilter == VK_FILTER_NEAREST &&
                        info.minFilter == VK_FILTER_NEAREST &&
                        info.addressModeU == VK_SAMPLER_ADDRESS_MODE_REPEAT &&
                        info.addressModeV == VK_SAMPLER_ADDRESS_MODE_REPEAT &&
                        info.addressModeW == VK_SAMPLER_ADDRESS_MODE_REPEAT &&
                        info.compareEnable == VK_FALSE && info.anisotropyEnable == VK_FALSE;
  if (!is_plain) device.filtering_samplers.insert(handle);
}

}  // namespace

Hooks resource_hooks() {
  return {VKDRIFT_HOOK(CreateBuffer, create_buffer),
          VKDRIFT_NOTED(DestroyBuffer, forget_buffer),
          VKDRIFT_NOTED(BindBufferMemory, note_memory),
          VKDRIFT_NOTED(BindBufferMemory2KHR, note_memories),
          VKDRIFT_HOOK(GetBufferDeviceAddressKHR, get_address),
          VKDRIFT_CREATED(CreateBufferView, note_buffer_view),
          VKDRIFT_DESTROYED(DestroyBufferView, buffer_views),
          VKDRIFT_HOOK(CreateImage, create_image),
          VKDRIFT_DESTROYED(DestroyImage, images),
          VKDRIFT_CREATED(CreateImageView, note_image_view),
          VKDRIFT_DESTROYED(DestroyImageView, image_views),
          VKDRIFT_CREATED(CreateSampler, note_sampler),
          VKDRIFT_DESTROYED(DestroySampler, filtering_samplers)};
}

}  // namespace vkdrift::capture
