#pragma once

#include <functional>

#include "cmd/capture/layer/device.hpp"

namespace vkdrift::capture {

struct Grid {
  std::array<std::uint32_t, 3> workgroups{};
  bool has_base = false;
  VkBuffer indirect = VK_NULL_HANDLE;
  VkDeviceSize indirect_offset = 0;
};

/// Has `record_dispatch` record the program's command, between copies of all that it can reach.
void record_with_snapshot(Device& device, VkCommandBuffer commands, const Grid& grid,
                          const std::function<void()>& record_dispatch);

}  // namespace vkdrift::capture
