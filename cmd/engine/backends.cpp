#include "cmd/engine/backends.hpp"

#include "kernels/cpu/backend.hpp"

namespace vkdrift {

Backends open_backends(const std::vector<Trial>& trials, const VulkanOptions& vulkan,
                       ThreadPool& pool) {
  Backends backends;
  for (const Trial& trial : trials) {
    if (backends.contains(trial.backend)) continue;
    backends[trial.backend] =
        trial.backend == BackendKind::vulkan ? open_vulkan_backend(vulkan) : open_cpu_backend(pool);
  }
  return backends;
}

DeviceRecord record_of(const Backend& backend) {
  const DeviceInfo& device = backend.device();
  return {.backend = std::string(name_of(backend.limits().backend)),
          .name = device.name,
          .driver = device.driver,
          .api = device.api,
          .timer = device.timer,
          .type = device.type};
}

}  // namespace vkdrift
