#include "cmd/capture/layer/staging.hpp"

namespace vkdrift::capture {

struct Staging::Chunk {
  Chunk(VkDevice owner, const Calls& calls) : device(owner), next(calls) {}
  Chunk(const Chunk&) = delete;
  Chunk& operator=(const Chunk&) = delete;
  ~Chunk() {
    next.DestroyBuffer(device, buffer, nullptr);
    next.FreeMemory(device, memory, nullptr);
  }

  VkDevice device;
  const Calls& next;
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  void* mapped = nullptr;
  std::size_t used = 0;
};

std::shared_ptr<Staging::Chunk> Staging::allocate(std::size_t size) const {
  auto chunk = std::make_shared<Chunk>(device_, next_);
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = size,
                                .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  if (next_.CreateBuffer(device_, &info, nullptr, &chunk->buffer) != VK_SUCCESS) return nullptr;
  VkMemoryRequirements needs{};
  next_.GetBufferMemoryRequirements(device_, chunk->buffer, &needs);
  constexpr VkMemoryPropertyFlags coherent =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (const VkMemoryPropertyFlags wanted :
       {coherent | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, coherent}) {
    for (std::uint32_t type = 0; type < memory_.memoryTypeCount; ++type) {
      if ((needs.memoryTypeBits >> type & 1U) == 0 ||
          (memory_.memoryTypes[type].propertyFlags & wanted) != wanted)
        continue;
      const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr,
                                            needs.size, type};
      const bool is_ready =
          next_.AllocateMemory(device_, &allocation, nullptr, &chunk->memory) == VK_SUCCESS &&
          next_.BindBufferMemory(device_, chunk->buffer, chunk->memory, 0) == VK_SUCCESS &&
          next_.MapMemory(device_, chunk->memory, 0, VK_WHOLE_SIZE, 0, &chunk->mapped) ==
              VK_SUCCESS;
      return is_ready ? chunk : nullptr;
    }
  }
  return nullptr;
}

Staged Staging::take(std::size_t size) {
  constexpr std::size_t chunk_size = std::size_t{8} << 20U;
  const bool is_large = size > chunk_size / 4;
  if (!is_large && (!open_ || open_->used + size > chunk_size)) open_ = allocate(chunk_size);
  const std::shared_ptr<Chunk> chunk = is_large ? allocate(size) : open_;
  if (!chunk) return {};
  const std::size_t offset = chunk->used;
  chunk->used += round_up(size, staging_alignment);
  *held_ += size;
  const auto release = [chunk, size, held = held_](const void*) { *held -= size; };
  return {std::shared_ptr<const void>(chunk.get(), release), chunk->buffer, offset,
          static_cast<const std::byte*>(chunk->mapped) + offset};
}

}  // namespace vkdrift::capture
