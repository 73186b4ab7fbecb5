#pragma once

#include <array>
#include <initializer_list>
#include <string_view>

#include "kernels/tensor/format.hpp"

namespace vkdrift {

/// How a run stores floats and computes with them.
struct Precision {
  std::string_view name;
  DType storage;
  DType arithmetic;

  /// Any format but f32 is stored as it is named.
  [[nodiscard]] constexpr DType stored(DType dtype) const {
    return dtype == DType::f32 ? storage : dtype;
  }

  /// Whether the storage format has every value of a float of this dtype, as it is stored.
  [[nodiscard]] bool holds(DType dtype) const {
    return !is_float(dtype) || spacing_of(storage).holds(spacing_of(stored(dtype)));
  }

  /// The format of float arithmetic on these operands. An integer upcasts to f32, not to half.
  [[nodiscard]] DType float_arithmetic(std::initializer_list<DType> operands) const {
    for (const DType operand : operands) {
      if (is_integer(operand)) return DType::f32;
    }
    return arithmetic;
  }

  bool operator==(const Precision&) const = default;
};

constexpr Precision f32_precision{.name = "f32", .storage = DType::f32, .arithmetic = DType::f32};
constexpr Precision f16_storage_precision{
    .name = "f16-storage", .storage = DType::f16, .arithmetic = DType::f32};
constexpr Precision f16_precision{.name = "f16", .storage = DType::f16, .arithmetic = DType::f16};

inline constexpr std::array all_precisions{f32_precision, f16_storage_precision, f16_precision};

}  // namespace vkdrift
