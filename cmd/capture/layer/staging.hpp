#pragma once

#include "cmd/capture/layer/objects.hpp"

namespace vkdrift::capture {

constexpr std::size_t staging_alignment = 64;

/// Hands out host memory from large buffers, each of which lives as long as a part of it is held.
class Staging {
 public:
  Staging(VkDevice device, const Calls& next, const VkPhysicalDeviceMemoryProperties& memory)
      : device_(device), next_(next), memory_(memory) {}

  /// Without an owner if the device has no room.
  Staged take(std::size_t size);
  /// The bytes of all parts that are held.
  [[nodiscard]] std::size_t held() const { return *held_; }

 private:
  struct Chunk;
  [[nodiscard]] std::shared_ptr<Chunk> allocate(std::size_t size) const;

  VkDevice device_;
  const Calls& next_;
  VkPhysicalDeviceMemoryProperties memory_;
  std::shared_ptr<Chunk> open_;
  std::shared_ptr<std::size_t> held_ = std::make_shared<std::size_t>();
};

}  // namespace vkdrift::capture
