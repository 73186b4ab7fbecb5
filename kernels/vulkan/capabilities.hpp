#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/plan/backend.hpp"
#include "kernels/shader/cache.hpp"
#include "kernels/shader/rewrite.hpp"

namespace vkdrift {

/// What a physical device offers, free of Vulkan's types.
struct Capabilities {
  DeviceInfo info;
  /// Why vkdrift cannot use the device at all; empty if it can.
  std::string unusable;
  /// The optional features that it has, named as in ShaderInterface::features.
  std::set<std::string> features;
  std::set<std::string> extensions;
  std::vector<FloatControl> float_controls;  ///< that the built-in shaders declare

  std::uint32_t queue_family = 0;
  std::uint32_t timestamp_bits = 0;
  double timestamp_period_ns = 0;
  std::size_t subgroup_size = 0;
  /// The least and the largest that a pipeline may require, with full subgroups; 0 if it may not.
  std::array<std::size_t, 2> subgroup_sizes{};
  LimitsByName more_limits;     ///< beside those of `info`, which profiles keep
  std::size_t matrix_side = 0;  ///< 0 without cooperative matrices

  std::array<std::size_t, 3> max_workgroups{};
  std::array<std::size_t, 3> max_workgroup_size{};
  std::size_t max_allocation = 0;
  std::size_t device_memory = 0;
  bool can_read_zeros = false;

  /// One of these names, which are joined by " or ".
  [[nodiscard]] bool has(std::string_view any_of) const;
  [[nodiscard]] std::size_t largest_buffer() const {
    return std::min(info.limits.at("maxStorageBufferRange"), max_allocation);
  }
};

Limits planning_limits(const Capabilities& device);

/// The first feature or limit, by its Vulkan name, that keeps the device from running a Plan.
std::optional<std::string> why_unsupported(const Capabilities& device, const Plan& plan,
                                           ShaderCache& shaders);

/// The device with the index `wanted`, or the best one whose name contains it in any letter case.
/// Empty matches all. Discrete GPUs rank first and software last; then more memory wins.
std::optional<std::size_t> choose_device(const std::vector<Capabilities>& devices,
                                         std::string_view wanted);

/// The time between two stamps of a counter that has `valid_bits` and wraps to zero.
constexpr double elapsed_seconds(std::uint64_t start, std::uint64_t end, std::uint32_t valid_bits,
                                 double period_ns) {
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - valid_bits);
  return static_cast<double>((end - start) & mask) * period_ns * 1e-9;
}

}  // namespace vkdrift
