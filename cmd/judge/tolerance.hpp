#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/tensor/format.hpp"

namespace vkdrift {

/// A user's replacement for the derived bound. An element passes within any one of the three.
struct Tolerance {
  double ulp = 0;
  double abs = 0;
  double rel = 0;

  /// A ULP count meant for floats must not admit a wrong integer, and nothing admits a wrong
  /// bool.
  [[nodiscard]] double bound(double want, DType dtype) const {
    if (dtype == DType::boolean) return 0;
    const double by_ulp = is_float(dtype) ? ulp * spacing_of(dtype).ulp(want) : 0;
    return std::max({by_ulp, abs, rel * std::abs(want)});
  }
};

}  // namespace vkdrift
