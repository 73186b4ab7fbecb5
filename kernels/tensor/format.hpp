#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/tensor/float_format.hpp"

namespace vkdrift {

/// The place of a format's row in `all_formats`.
enum class DType : std::uint8_t { f32, f16, bf16, i32, boolean };

/// The bits of elements that no kernel should see, or leave.
struct PoisonBits {
  std::uint32_t unwritten;  ///< for floats a NaN that arithmetic never makes
  /// For guard zones, by Poison. Each but 0 is the first of 64 that serve alike.
  std::array<std::uint32_t, 3> guards;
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
  /// Writes whole blocks from the element `first` on. Floats round to nearest, ties to even.
  void (*encode)(std::span<const double> values, std::byte* data, std::size_t first);
  FloatFormat spacing{1, 1, 1};
  PoisonBits poison;
  std::string_view numpy;                ///< empty if NumPy lacks it
  std::array<std::string_view, 2> glsl;  ///< the scalar types that a shader may declare it as
  std::string_view image;                ///< GLSL's image format with four channels of it

  [[nodiscard]] std::size_t size_of(std::size_t count) const {
    return count / block_length * block_bytes;
  }
};

extern const std::span<const Format> all_formats;

inline const Format& format_of(DType dtype) { return all_formats[static_cast<std::size_t>(dtype)]; }
inline std::string_view name_of(DType dtype) { return format_of(dtype).name; }
inline std::size_t size_of(DType dtype) { return format_of(dtype).block_bytes; }
inline const FloatFormat& spacing_of(DType dtype) { return format_of(dtype).spacing; }
inline bool is_float(DType dtype) { return format_of(dtype).kind == Format::Kind::real; }

/// What an op that only moves or selects values gives for them.
inline DType result_of_moving(DType dtype) { return is_float(dtype) ? DType::f32 : dtype; }

/// The type in which two operands meet in arithmetic: bool becomes i32, and i32 yields to f32.
inline DType promote(DType a, DType b) {
  return is_float(a) || is_float(b) ? DType::f32 : DType::i32;
}

}  // namespace vkdrift
