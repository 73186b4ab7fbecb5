#pragma once

#include <cstddef>
#include <span>

#include "kernels/plan/live_count.hpp"
#include "kernels/vulkan/device.hpp"

namespace vkdrift {

struct DeviceBuffer {
  vk::raii::DeviceMemory memory;
  vk::raii::Buffer buffer;
  LiveCount::Token token;
};

/// Device-local buffers, and the one staging buffer through which their contents travel.
class Memory {
 public:
  explicit Memory(const Device& device);

  [[nodiscard]] DeviceBuffer allocate(std::size_t size) const;
  [[nodiscard]] vk::raii::DeviceMemory allocate_local(const vk::MemoryRequirements& needs) const;
  [[nodiscard]] DeviceBuffer uniform_block(std::span<const std::byte> contents);

  /// Counts as a live buffer.
  [[nodiscard]] LiveCount::Token token() const { return live_.token(); }
  [[nodiscard]] std::size_t live_buffers() const { return live_.value(); }

  void upload(std::span<const std::byte> bytes, const DeviceBuffer& target, std::size_t offset = 0);
  void download(const DeviceBuffer& source, std::span<std::byte> bytes, std::size_t offset = 0);

 private:
  const Device& device_;
  LiveCount live_;
  DeviceBuffer staging_;
  void* mapped_;
};

}  // namespace vkdrift
