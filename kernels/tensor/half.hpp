#pragma once

#include <bit>
#include <cstdint>

namespace vkdrift {

/// An IEEE binary16 value. It only converts: arithmetic happens in float.
class Half {
 public:
  Half() = default;
  /// Rounds to nearest even, keeps subnormals, and overflows to infinity.
  explicit Half(float value) : bits_(encode(value)) {}

  explicit operator float() const {
    const std::uint32_t sign = (bits_ & 0x8000U) << 16U;
    const std::uint32_t magnitude = bits_ & 0x7fffU;
    if (magnitude < 0x0400U) {
      const float subnormal = static_cast<float>(magnitude) * 0x1p-24F;
      return sign != 0 ? -subnormal : subnormal;
    }
    const std::uint32_t bias = magnitude >= 0x7c00U ? 2 * bias_difference : bias_difference;
    return std::bit_cast<float>(sign | ((magnitude << 13U) + bias));
  }

 private:
  static constexpr std::uint32_t bias_difference = (127U - 15U) << 23U;

  static std::uint16_t encode(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t sign = (bits >> 16U) & 0x8000U;
    return static_cast<std::uint16_t>(sign | encode_magnitude(bits & 0x7fffffffU));
  }

  static std::uint32_t encode_magnitude(std::uint32_t bits) {
    const auto magnitude = std::bit_cast<float>(bits);
    if (bits > 0x7f800000U) return 0x7e00U;
    if (magnitude >= 65520.0F) return 0x7c00U;
    if (magnitude < 0x1p-14F) {
      // Floats from 0.5 up are spaced like half subnormals, so this addition does the rounding.
      return std::bit_cast<std::uint32_t>(magnitude + 0.5F) - std::bit_cast<std::uint32_t>(0.5F);
    }
    const std::uint32_t odd = (bits >> 13U) & 1U;
    return (bits - bias_difference + 0x0fffU + odd) >> 13U;
  }

  std::uint16_t bits_;
};

inline float round_to_half(float value) { return static_cast<float>(Half(value)); }

}  // namespace vkdrift
