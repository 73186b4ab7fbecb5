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

  /// Whether an extension that came with this version of Vulkan may be used. An older validation
  /// layer takes its structures for mistakes.
  [[nodiscard]] bool admits(std::uint32_t version) const;

  [[nodiscard]] vk::Instance handle() const { return *instance_; }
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
