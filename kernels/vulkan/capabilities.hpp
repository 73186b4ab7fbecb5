#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "kernels/plan/backend.hpp"
#include "kernels/shader/cache.hpp"

namespace vkdrift {

/// What a physical device offers, free of Vulkan's types.
struct Capabilities {
  DeviceInfo info;
  /// Why vkdrift cannot use the device at all; empty if it can.
  std::string unusable;
  /// The optional features that it has, named as in ShaderInterface::features.
  std::set<std::string> features;

  std::uint32_t queue_family = 0;
  std::uint32_t timestamp_bits = 0;
  double timestamp_period_ns = 0;
  std::size_t subgroup_size = 0;
  std::size_t matrix_side = 0;  ///< 0 without cooperative matrices

  std::array<std::size_t, 3> max_workgroups{};
  std::array<std::size_t, 3> max_workgroup_size{};
  std::size_t max_invocations = 0;
  std::size_t max_shared_bytes = 0;
  std::size_t max_push_bytes = 0;
  std::size_t max_storage_buffers = 0;
  std::size_t max_descriptor_sets = 0;
  std::size_t max_buffer_range = 0;
  std::size_t max_image_size = 0;
  std::size_t max_allocation = 0;
  std::size_t device_memory = 0;
};

Limits planning_limits(const Capabilities& device);

/// The first feature or limit, by its Vulkan name, that keeps the device from running a Plan.
std::optional<std::string> why_unsupported(const Capabilities& device, const Plan& plan,
                                           ShaderCache& shaders);

}  // namespace vkdrift
