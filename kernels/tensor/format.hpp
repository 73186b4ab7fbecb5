#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/tensor/float_format.hpp"

namespace vkdrift {

/// The place of a format's row in `all_formats`.
enum class DType : std::uint8_t {
  f32,
  f16,
  bf16,
  f8e4m3,
  f8e5m2,
  i32,
  u32,
  i16,
  u16,
  i8,
  u8,
  boolean,
  q4_0,
  q8_0
};

/// The bits of elements that no kernel should see, or leave.
struct PoisonBits {
  std::uint32_t unwritten;  ///< for floats a NaN that arithmetic never makes
  /// For guard zones, by Poison. Each but 0 is the first of `variety` that serve alike.
  std::array<std::uint32_t, 3> guards;
  std::uint32_t variety = 64;
};

/// All that is known about an element format. shaders/include/formats.glsl has the shaders' side.
struct Format {
  enum class Kind : std::uint8_t { real, integer, truth };

  DType dtype;
  std::string_view name;
  Kind kind;
  std::size_t block_bytes;
  std::size_t block_length = 1;
  /// Every element is exact in double.
  double (*decode)(const std::byte* data, std::size_t index);
  /// Writes whole blocks from the element `first` on. It rounds to nearest, ties to even, and
  /// integers wrap.
  void (*encode)(std::span<const double> values, std::byte* data, std::size_t first);
  FloatFormat spacing{1, 1, 1};
  std::array<double, 2> range{0, 1};  ///< of a format that is not real
  PoisonBits poison;
  std::string_view numpy;                ///< empty if NumPy lacks it
  std::array<std::string_view, 2> glsl;  ///< the scalar types that a shader may declare it as
  std::string_view channel;              ///< how GLSL's names of image formats end for it

  /// For a format that is not real.
  [[nodiscard]] bool holds(double value) const {
    return std::trunc(value) == value && value >= range[0] && value <= range[1];
  }
  [[nodiscard]] std::size_t size_of(std::size_t count) const {
    return count / block_length * block_bytes;
  }
};

extern const std::span<const Format> all_formats;
/// All but the quantised ones, which come last. Only inputs can be quantised.
extern const std::span<const Format> scalar_formats;

inline const Format& format_of(DType dtype) { return all_formats[static_cast<std::size_t>(dtype)]; }
inline std::string_view name_of(DType dtype) { return format_of(dtype).name; }
/// Of an element, or of a block of them.
inline std::size_t size_of(DType dtype) { return format_of(dtype).block_bytes; }
inline const FloatFormat& spacing_of(DType dtype) { return format_of(dtype).spacing; }
inline bool is_float(DType dtype) { return format_of(dtype).kind == Format::Kind::real; }

/// Whether its values come in blocks along the last axis, which share a scale.
inline bool is_quantised(DType dtype) { return format_of(dtype).block_length > 1; }
inline bool is_integer(DType dtype) { return format_of(dtype).kind == Format::Kind::integer; }
/// Whether f32 or i32, in which the built-in kernels compute, has all its values.
inline bool is_computable(DType dtype) { return format_of(dtype).range[1] <= INT32_MAX; }

/// What an op that only moves or selects values gives for them.
inline DType result_of_moving(DType dtype) {
  if (is_integer(dtype)) return DType::i32;
  return is_float(dtype) ? DType::f32 : dtype;
}

/// The type in which two operands meet in arithmetic: bool becomes i32, and i32 yields to f32.
inline DType promote(DType a, DType b) {
  return is_float(a) || is_float(b) ? DType::f32 : DType::i32;
}

}  // namespace vkdrift
