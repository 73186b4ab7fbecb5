#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/plan/backend.hpp"
#include "kernels/vulkan/capabilities.hpp"

namespace vkdrift {

/// No loader, driver, usable device or requested layer. The message says what to install.
class VulkanUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// There are devices, but not the one asked for. The message lists them.
class NoSuchDevice : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using ValidationHandler = std::function<void(const std::string& message)>;

struct VulkanOptions {
  /// As for choose_device.
  std::string device;
  /// If set, the Khronos validation layer runs with its synchronisation checks, and this gets its
  /// warnings and errors until the back end is gone. It must not throw.
  ValidationHandler on_validation_message;
};

std::vector<Capabilities> list_vulkan_devices();

std::unique_ptr<Backend> open_vulkan_backend(const VulkanOptions& options);

}  // namespace vkdrift
