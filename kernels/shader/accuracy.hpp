#pragma once

#include <cmath>

namespace vkdrift {

/// What Vulkan's "Precision of Individual Operations" allows in f32 or in half.
struct VulkanAccuracy {
  bool is_half = false;

  static constexpr double divide_ulps = 2.5;
  static constexpr double inverse_root_ulps = 2;
  static constexpr double log_ulps = 3;

  /// Past the range of f32 the result is 0 or infinite, and gets no more.
  [[nodiscard]] double exp_ulps(double x) const {
    return (is_half ? 1 : 3) + 2 * std::fmin(std::abs(x), 150);
  }
  /// Absolute, from 0.5 to 2.
  [[nodiscard]] double log_error_near_one() const { return is_half ? 0x1p-7 : 0x1p-21; }
  /// Absolute.
  [[nodiscard]] double sine_error_within_pi() const { return is_half ? 0x1p-7 : 0x1p-11; }
  [[nodiscard]] double arctangent_ulps() const { return is_half ? 5 : 4096; }
};

}  // namespace vkdrift
