#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cmd/engine/trial.hpp"
#include "cmd/results/results.hpp"
#include "kernels/vulkan/backend.hpp"

namespace vkdrift {

using Backends = std::map<BackendKind, std::unique_ptr<Backend>>;

/// Only those that a trial needs, so that CPU rows run without a driver.
Backends open_backends(const std::vector<Trial>& trials, const VulkanOptions& vulkan,
                       ThreadPool& pool);

DeviceRecord record_of(const Backend& backend);

}  // namespace vkdrift
