#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "kernels/plan/allocations.hpp"
#include "kernels/plan/plan.hpp"
#include "kernels/vulkan/device.hpp"

namespace vkdrift {

struct BackedBuffer {
  vk::raii::DeviceMemory memory;
  vk::raii::Buffer buffer;
  vk::DeviceAddress address = 0;  ///< where the device has them
};

struct DeviceBuffer {
  std::shared_ptr<const BackedBuffer> backed;
  LiveCount::Token token;

  [[nodiscard]] vk::Buffer handle() const { return *backed->buffer; }
};

/// Device-local buffers, and the one staging buffer through which their contents travel.
class Memory {
 public:
  explicit Memory(const Device& device);

  /// At least `size` bytes, with undefined contents.
  [[nodiscard]] DeviceBuffer allocate(std::size_t size);
  [[nodiscard]] vk::raii::DeviceMemory allocate_local(const vk::MemoryRequirements& needs) const;
  [[nodiscard]] DeviceBuffer uniform_block(std::span<const std::byte> contents);

  [[nodiscard]] std::size_t live_allocations() const { return live_.value(); }

  void upload(std::span<const std::byte> bytes, const DeviceBuffer& target, std::size_t offset = 0);
  void download(const DeviceBuffer& source, std::size_t offset, std::size_t size,
                const Allocations::Reader& take_piece);

 private:
  [[nodiscard]] DeviceBuffer take(std::size_t size);

  const Device& device_;
  /// Small buffers by size. One is free while only the pool holds it.
  std::map<std::size_t, std::vector<std::shared_ptr<const BackedBuffer>>> pool_;
  LiveCount live_;
  DeviceBuffer staging_;
  void* mapped_;
};

}  // namespace vkdrift
