#include "kernels/vulkan/memory.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <initializer_list>
#include <stdexcept>
#include <utility>

namespace vkdrift {
namespace {

using Property = vk::MemoryPropertyFlagBits;
using Usage = vk::BufferUsageFlagBits;
using Preferences = std::initializer_list<vk::MemoryPropertyFlags>;

constexpr std::size_t staging_size = std::size_t{16} << 20U;

vk::raii::DeviceMemory allocate_memory(const Device& device, const vk::MemoryRequirements& needs,
                                       Preferences preferences, const void* more = nullptr) {
  for (const vk::MemoryPropertyFlags wanted : preferences) {
    for (std::uint32_t i = 0; i < device.memory().memoryTypeCount; ++i) {
      const vk::MemoryPropertyFlags flags = device.memory().memoryTypes[i].propertyFlags;
      if ((needs.memoryTypeBits >> i & 1U) != 0 && (flags & wanted) == wanted) {
        return device.handle().allocateMemory(
            {.pNext = more, .allocationSize = needs.size, .memoryTypeIndex = i});
      }
    }
  }
  throw std::runtime_error("the device has no suitable memory type");
}

DeviceBuffer create_buffer(const Device& device, std::size_t size, vk::BufferUsageFlags usage,
                           Preferences preferences) {
  vk::raii::Buffer buffer = device.handle().createBuffer(
      {.size = size, .usage = usage | Usage::eTransferSrc | Usage::eTransferDst});
  const vk::MemoryAllocateFlagsInfo with_address{.flags =
                                                     vk::MemoryAllocateFlagBits::eDeviceAddress};
  const auto has_address = static_cast<bool>(usage & Usage::eShaderDeviceAddress);
  vk::raii::DeviceMemory memory = allocate_memory(
      device, buffer.getMemoryRequirements(), preferences, has_address ? &with_address : nullptr);
  buffer.bindMemory(*memory, 0);
  const vk::DeviceAddress address =
      has_address ? device.handle().getBufferAddress({.buffer = *buffer}) : 0;
  return {std::make_shared<const BackedBuffer>(
      BackedBuffer{std::move(memory), std::move(buffer), address})};
}

DeviceBuffer create_staging(const Device& device) {
  // Coherent memory always exists and needs no flushing. Reading it uncached is very slow.
  const auto coherent = Property::eHostVisible | Property::eHostCoherent;
  return create_buffer(device, staging_size, {}, {coherent | Property::eHostCached, coherent});
}

}  // namespace

Memory::Memory(const Device& device)
    : device_(device),
      staging_(create_staging(device)),
      mapped_(staging_.backed->memory.mapMemory(0, staging_size)) {}

// Allocating takes a driver longer than a small row does. A large buffer is always new, since its
// place in memory changes a time, and rounds must sample that.
DeviceBuffer Memory::take(std::size_t size) {
  vk::BufferUsageFlags usage = Usage::eStorageBuffer | Usage::eUniformBuffer |
                               Usage::eUniformTexelBuffer | Usage::eStorageTexelBuffer;
  if (device_.capabilities().has("bufferDeviceAddress")) usage |= Usage::eShaderDeviceAddress;
  constexpr std::size_t largest_pooled = std::size_t{128} << 10U;
  const auto create = [&] { return create_buffer(device_, size, usage, {Property::eDeviceLocal}); };
  if (size > largest_pooled) return create();
  size = std::bit_ceil(size);
  auto& alike = pool_[size];
  const auto unused =
      std::ranges::find_if(alike, [](const auto& held) { return held.use_count() == 1; });
  return {unused != alike.end() ? *unused : alike.emplace_back(create().backed)};
}

DeviceBuffer Memory::allocate(std::size_t size) {
  DeviceBuffer buffer = take(size);
  buffer.token = live_.token();
  return buffer;
}

vk::raii::DeviceMemory Memory::allocate_local(const vk::MemoryRequirements& needs) const {
  return allocate_memory(device_, needs, {Property::eDeviceLocal});
}

DeviceBuffer Memory::uniform_block(std::span<const std::byte> contents) {
  // Drivers read uniforms in whole vectors.
  DeviceBuffer buffer = take(round_up(contents.size(), 16));
  upload(contents, buffer);
  return buffer;
}

void Memory::upload(std::span<const std::byte> bytes, const DeviceBuffer& target,
                    std::size_t offset) {
  for (std::size_t done = 0; done < bytes.size(); done += staging_size) {
    const vk::BufferCopy region{.dstOffset = offset + done,
                                .size = std::min(staging_size, bytes.size() - done)};
    std::memcpy(mapped_, &bytes[done], region.size);
    device_.run([&](const Commands& commands) {
      commands.copyBuffer(staging_.handle(), target.handle(), region);
    });
  }
}

void Memory::download(const DeviceBuffer& source, std::size_t offset, std::size_t size,
                      const Allocations::Reader& take_piece) {
  for (std::size_t done = 0; done < size; done += staging_size) {
    const vk::BufferCopy region{.srcOffset = offset + done,
                                .size = std::min(staging_size, size - done)};
    device_.run([&](const Commands& commands) {
      commands.copyBuffer(source.handle(), staging_.handle(), region);
      // A fence alone does not make the copy visible to the host.
      const vk::MemoryBarrier to_host{.srcAccessMask = vk::AccessFlagBits::eTransferWrite,
                                      .dstAccessMask = vk::AccessFlagBits::eHostRead};
      commands.pipelineBarrier(vk::PipelineStageFlagBits::eTransfer,
                               vk::PipelineStageFlagBits::eHost, {}, to_host, {}, {});
    });
    take_piece({static_cast<const std::byte*>(mapped_), region.size}, done);
  }
}

}  // namespace vkdrift
