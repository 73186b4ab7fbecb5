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

  /// For additions that are worth `roundings` whole roundings at `magnitude`, the sum of the terms'
  /// absolute values. Past an eighth of that a bound would judge nothing, so it stops there.
  [[nodiscard]] double addition_error(double roundings, double magnitude) const {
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

/// The exact value and the bound of one running total, added up in an order that nobody fixes.
struct RunningTotal {
  double sum = 0;
  double magnitude = 0;
  double terms = 0;

  void add(double value, const Formats& formats) {
    value = upcast(value, formats.arithmetic);
    sum += value;
    magnitude += std::abs(value);
    terms += 1;
    if (formats.arithmetic == DType::i32)
      sum = static_cast<std::int32_t>(static_cast<std::int64_t>(sum));
  }

  [[nodiscard]] Expectation expectation(const Formats& formats) const {
    if (formats.arithmetic == DType::i32) return {.value = sum};
    const double error =
        formats.addition_error(std::clamp(terms - 1, 0.0, 4 * std::sqrt(terms)), magnitude);
    return {.value = sum,
            .bound = error + formats.storage_error(sum, error),
            .flush_slack = formats.sum_flush_slack(terms, magnitude)};
  }
};

}  // namespace vkdrift
