#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace vkdrift {

/// The grid of a binary floating-point format, measured in f64.
struct FloatFormat {
  double epsilon;  ///< the spacing at 1
  double smallest_normal;
  double top_binade;         ///< the largest power of two
  bool has_infinity = true;  ///< or else the last code of that binade is NaN

  [[nodiscard]] constexpr double smallest_subnormal() const { return smallest_normal * epsilon; }

  [[nodiscard]] constexpr double largest() const {
    return top_binade * (2 - (has_infinity ? 1 : 2) * epsilon);
  }
  /// Beyond this magnitude, rounding to nearest overflows.
  [[nodiscard]] constexpr double overflow_threshold() const {
    return largest() + top_binade * epsilon / 2;
  }

  /// Whether every value of `other` is one of this format.
  [[nodiscard]] constexpr bool holds(const FloatFormat& other) const {
    return epsilon <= other.epsilon && smallest_normal <= other.smallest_normal &&
           top_binade >= other.top_binade;
  }

  /// The spacing at `value`. Past either end of the normal range it stays as it is there.
  [[nodiscard]] double ulp(double value) const {
    constexpr std::uint64_t exponent_mask = 0x7ff0'0000'0000'0000U;
    const auto binade = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & exponent_mask);
    return std::clamp(binade, smallest_normal, top_binade) * epsilon;
  }

  /// Rounds to nearest even. Overflow gives infinity, also where the format has none.
  [[nodiscard]] double round(double value) const {
    const double spacing = ulp(value);
    const double nearest = std::nearbyint(value / spacing) * spacing;
    return std::abs(nearest) > largest() ? std::copysign(HUGE_VAL, value) : nearest;
  }
};

inline constexpr FloatFormat f32_format{
    .epsilon = 0x1p-23, .smallest_normal = 0x1p-126, .top_binade = 0x1p127};
inline constexpr FloatFormat f16_format{
    .epsilon = 0x1p-10, .smallest_normal = 0x1p-14, .top_binade = 0x1p15};

}  // namespace vkdrift
