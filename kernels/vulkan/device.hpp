#pragma once

#include <functional>

#include "kernels/vulkan/capabilities.hpp"
#include "kernels/vulkan/vulkan.hpp"

namespace vkdrift {

using Recorder = std::function<void(const vk::raii::CommandBuffer&)>;

/// Makes every earlier shader and transfer access happen before every later one.
void record_barrier(const vk::raii::CommandBuffer& commands);

/// A logical device with every optional feature that it has, and its one compute queue.
class Device {
 public:
  Device(const vk::raii::PhysicalDevice& physical, Capabilities capabilities);

  [[nodiscard]] const vk::raii::Device& handle() const { return device_; }
  [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }
  [[nodiscard]] const vk::PhysicalDeviceMemoryProperties& memory() const { return memory_; }

  /// Commands that come after all earlier submissions and can be submitted any number of times.
  [[nodiscard]] vk::raii::CommandBuffer record(const Recorder& recorder) const;

  /// Submits and waits.
  void execute(const vk::raii::CommandBuffer& commands) const;

 private:
  Capabilities capabilities_;
  vk::PhysicalDeviceMemoryProperties memory_;
  vk::raii::Device device_;
  vk::raii::Queue queue_;
  vk::raii::CommandPool pool_;
  vk::raii::Fence fence_;
};

}  // namespace vkdrift
