#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace vkdrift {

enum class BackendKind : std::uint8_t { vulkan, cpu };

inline constexpr std::array all_backends{BackendKind::vulkan, BackendKind::cpu};

constexpr std::string_view name_of(BackendKind kind) {
  return kind == BackendKind::vulkan ? "vulkan" : "cpu";
}

/// The device of the Vulkan rows that `inspect` runs.
constexpr std::string_view interpreter_name = "interpreter";

/// A device's cooperative matrices. One that has none plans with these, and then skips the Plan.
struct MatrixUnit {
  std::size_t side = 16;
  std::size_t subgroup_size = 32;
};

/// What a variant may know about a device when it plans. Whether the finished Plan fits the device
/// is for the back end to say. The defaults hold on every Vulkan device.
struct Limits {
  BackendKind backend = BackendKind::vulkan;
  std::size_t max_workgroups = 65535;  ///< along x
  std::size_t max_image_size = 4096;
  bool byte_storage = false;
  /// About how many simple loop steps the device gets through in a second or two.
  std::size_t work_budget = std::size_t{1} << 31U;
  /// Whether loop_budget may be a hard limit.
  bool cuts_loops_short = true;
  std::size_t subgroup_size = 32;                           ///< for a shader that requires none
  std::array<std::size_t, 2> requirable_subgroups{1, 128};  ///< the least size and the largest
  bool can_read_zeros = false;  ///< past a buffer, for Robustness::zeros
  MatrixUnit matrices;

  [[nodiscard]] bool can_choose(std::size_t lanes) const {
    const auto [least, largest] = requirable_subgroups;
    return least < largest && lanes >= least && lanes <= largest;
  }
};

/// The most loop iterations that a Plan may ask of one invocation. Older lavapipe ends loops
/// silently after 65535 in total, exit tests included.
constexpr std::size_t loop_budget = 32768;

}  // namespace vkdrift
