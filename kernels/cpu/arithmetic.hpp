#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/tensor/format.hpp"
#include "kernels/tensor/half.hpp"

namespace vkdrift {

/// Sums and products in one of the arithmetic formats. Half is float, rounded after each step.
template <DType dtype>
struct Arithmetic {
  using Value = std::conditional_t<dtype != DType::i32, float, std::int32_t>;
  static constexpr bool is_half = dtype == DType::f16;

  static Value round(Value value) {
    if constexpr (is_half) value = round_to_half(value);
    return value;
  }
  static Value plus(Value a, Value b) { return round(static_cast<Value>(widen(a) + widen(b))); }
  static Value times(Value a, Value b) { return round(static_cast<Value>(widen(a) * widen(b))); }

 private:
  /// Unsigned, so that integers wrap.
  static auto widen(Value value) {
    return static_cast<std::conditional_t<dtype != DType::i32, float, std::uint32_t>>(value);
  }
};

/// Calls `function` with the Arithmetic of a format.
template <typename Function>
auto with_arithmetic(DType dtype, Function function) {
  if (dtype == DType::f32) return function(Arithmetic<DType::f32>{});
  if (dtype == DType::f16) return function(Arithmetic<DType::f16>{});
  return function(Arithmetic<DType::i32>{});
}

}  // namespace vkdrift
