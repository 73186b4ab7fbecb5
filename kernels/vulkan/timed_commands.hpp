#pragma once

#include "kernels/vulkan/device.hpp"

namespace vkdrift {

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
  vk::raii::CommandBuffer commands_{nullptr};
};

}  // namespace vkdrift
