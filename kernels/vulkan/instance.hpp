#pragma once

#include <vector>

#include "kernels/vulkan/backend.hpp"
#include "kernels/vulkan/vulkan.hpp"

namespace vkdrift {

/// The loader, an instance and its devices, of which there is at least one.
class Instance {
 public:
  /// Validates if there is a handler. Throws VulkanUnavailable.
  explicit Instance(ValidationHandler handler);

  // The messenger points at the handler.
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  [[nodiscard]] const std::vector<vk::raii::PhysicalDevice>& physical_devices() const {
    return physical_devices_;
  }

 private:
  void create_instance();

  ValidationHandler handler_;
  vk::raii::Context context_;
  vk::raii::Instance instance_{nullptr};
  vk::raii::DebugUtilsMessengerEXT messenger_{nullptr};
  std::vector<vk::raii::PhysicalDevice> physical_devices_;
};

}  // namespace vkdrift
