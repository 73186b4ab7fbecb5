#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/tensor/format.hpp"
#include "kernels/tensor/reference.hpp"

// The pieces of the derived bounds. docs/accuracy.md has the derivations.

namespace vkdrift {

/// The float formats that a result passes through.
struct Formats {
  DType arithmetic;
  DType storage;

  /// The error of storing a result that is otherwise within `error` of `value`.
  /// Vulkan lets a conversion take either neighbour, hence a whole ULP.
  [[nodiscard]] double storage_error(double value, double error) const {
    const FloatFormat& format = spacing_of(storage);
    const bool exact = error == 0 ? format.round(value) == value : storage == arithmetic;
    return exact ? 0 : format.ulp(value);
  }

  /// For a formula that is within `ulps` in the arithmetic format, and is then stored.
  [[nodiscard]] double formula_bound(double value, double ulps) const {
    const double error = ulps * spacing_of(arithmetic).ulp(value);
    return error + storage_error(value, error);
  }

  /// For so many whole roundings at `magnitude`. Past an eighth of that a bound would judge
  /// nothing.
  [[nodiscard]] double rounding_error(double roundings, double magnitude) const {
    return std::min(roundings * spacing_of(arithmetic).epsilon, 0.125) * magnitude;
  }

  /// What flushing f32 subnormals can take from a sum: each term and each partial sum, with a
  /// factor of two to spare for a final scaling.
  [[nodiscard]] double sum_flush_slack(double terms, double magnitude) const {
    return storage == DType::f32 && magnitude > 0 ? 4 * terms * f32_format.smallest_normal : 0;
  }
};

/// An operand's value once it has been upcast for arithmetic in `dtype`.
inline double upcast(double value, DType dtype) {
  return dtype == DType::i32 ? value : static_cast<float>(value);
}

}  // namespace vkdrift
