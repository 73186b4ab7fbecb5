#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "kernels/tensor/format.hpp"
#include "kernels/tensor/reference.hpp"

// The rules for one element.

namespace vkdrift {

/// The output format's spacing at a value.
inline double ulp_of(double value, DType dtype) { return spacing_of(dtype).ulp(value); }

/// got - want. Where one is not finite, it is zero if they match and otherwise infinite. An
/// infinity also matches a finite value beyond the format's largest; no bound reaches it.
inline double signed_error(double got, const Expectation& want, DType dtype) {
  const FloatFormat& format = spacing_of(dtype);
  // Without an infinity, a conversion may saturate or give NaN.
  if (!format.has_infinity && std::abs(want.value) > format.largest() &&
      (std::isnan(got) || got == std::copysign(format.largest(), want.value)))
    return 0;
  if (std::isfinite(got) && std::isfinite(want.value)) return got - want.value;
  if (std::isnan(got) || std::isnan(want.value)) {
    return std::isnan(got) == std::isnan(want.value) ? 0 : HUGE_VAL;
  }
  if (std::isinf(want.value)) return got == want.value ? 0 : HUGE_VAL;
  return (got > 0 ? want.value : -want.value) > format.largest() ? 0 : HUGE_VAL;
}

inline bool is_within(double error, double bound) {
  return error == 0 || (std::isfinite(error) && std::abs(error) <= bound);
}

inline bool meets(double got, const Expectation& want, DType dtype) {
  return is_within(signed_error(got, want, dtype), want.bound);
}

/// Whether a value lies among the f32 subnormals, and does not round to zero by itself.
inline bool is_flushable(double value, DType dtype) {
  return std::abs(value) < f32_format.smallest_normal &&
         std::abs(value) > spacing_of(dtype).smallest_subnormal() / 2;
}

/// Whether flushing f32 subnormals, in the result or on the way to it, explains a miss.
inline bool meets_if_flushed(double got, const Expectation& want, DType dtype) {
  if (got == 0 && is_flushable(want.value, dtype)) return true;
  return is_within(signed_error(got, want, dtype), want.bound + want.flush_slack);
}

/// A user's replacement for the derived bound. An element passes within any one of the three.
struct Tolerance {
  double ulp = 0;
  double abs = 0;
  double rel = 0;
  /// Of the whole tensor, whose finite elements then all pass.
  std::optional<double> nmse;

  /// A ULP count meant for floats must not admit a wrong integer, and nothing admits a wrong
  /// bool.
  [[nodiscard]] double bound(double want, DType dtype) const {
    if (dtype == DType::boolean) return 0;
    const double by_ulp = is_float(dtype) ? ulp * spacing_of(dtype).ulp(want) : 0;
    return std::max({by_ulp, abs, rel * std::abs(want)});
  }
};

}  // namespace vkdrift
