#pragma once

#include <functional>

#include "kernels/vulkan/capabilities.hpp"
#include "kernels/vulkan/vulkan.hpp"

namespace vkdrift {

using Commands = vk::raii::CommandBuffer;
using Recorder = std::function<void(const Commands&)>;

/// Makes every earlier shader and transfer access happen before every later one.
void record_barrier(const Commands& commands);

/// A logical device with every optional feature that it has, and its one compute queue.
class Device {
 public:
  Device(const vk::raii::PhysicalDevice& physical, Capabilities capabilities);

  [[nodiscard]] const vk::raii::Device& handle() const { return device_; }
  [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }
  [[nodiscard]] const vk::PhysicalDeviceMemoryProperties& memory() const { return memory_; }

  /// Commands that come after all earlier submissions and can be submitted any number of times.
  [[nodiscard]] Commands record(const Recorder& recorder) const;

  /// Submits and waits.
  void execute(const Commands& commands) const;
  void run(const Recorder& recorder) const { execute(record(recorder)); }

 private:
  Capabilities capabilities_;
  vk::PhysicalDeviceMemoryProperties memory_;
  vk::raii::Device device_;
  vk::raii::Queue queue_;
  vk::raii::CommandPool pool_;
  vk::raii::Fence fence_;
};

/// Commands recorded once and timed at each submission: between two timestamps, or by the host's
/// clock where the queue has none.
class TimedCommands {
 public:
  TimedCommands(const Device& device, const Recorder& recorder);

  /// Returns seconds.
  double run();

 private:
  const Device& device_;
  vk::raii::QueryPool stamps_{nullptr};
  Commands commands_{nullptr};
};

}  // namespace vkdrift
