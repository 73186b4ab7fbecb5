#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace vkdrift {

/// An element format. Configs know no `f16`: it is how a Precision stores their `f32`.
enum class DType : std::uint8_t { f32, f16, i32, boolean };

constexpr bool is_float(DType dtype) { return dtype == DType::f32 || dtype == DType::f16; }

constexpr std::size_t size_of(DType dtype) {
  if (dtype == DType::boolean) return 1;
  return dtype == DType::f16 ? 2 : 4;
}

constexpr std::string_view name_of(DType dtype) {
  switch (dtype) {
    case DType::f32:
      return "f32";
    case DType::f16:
      return "f16";
    case DType::i32:
      return "i32";
    case DType::boolean:
      break;
  }
  return "bool";
}

/// The type in which two operands meet in arithmetic: bool becomes i32, and i32 yields to f32.
constexpr DType promote(DType a, DType b) {
  return is_float(a) || is_float(b) ? DType::f32 : DType::i32;
}

}  // namespace vkdrift
