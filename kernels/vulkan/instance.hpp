#pragma once

#include <cstddef>
#include <vector>

#include "kernels/vulkan/backend.hpp"
#include "kernels/vulkan/capabilities.hpp"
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

Capabilities describe(const vk::raii::PhysicalDevice& physical, const Instance& instance);

// VK_KHR_cooperative_matrix is newer than Debian 12's headers.

constexpr std::uint32_t cooperative_matrix_version = VK_MAKE_API_VERSION(0, 1, 3, 255);

/// 16 or 8, if a subgroup can multiply square matrices of that many halves into f32 sums, and
/// otherwise 0. The device must have the extension.
std::size_t cooperative_matrix_side(const vk::raii::PhysicalDevice& physical,
                                    vk::Instance instance);

}  // namespace vkdrift
