#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/ops/bounds.hpp"
#include "kernels/shader/accuracy.hpp"

namespace vkdrift {

/// An exact value, and how far from it a device may have got.
struct Approximate {
  Approximate(double exact, double allowed = 0) : value(exact), error(allowed) {}

  double value;
  double error;
};

/// Works a formula out with every error that Vulkan's "Precision of Individual Operations" allows.
/// It is in f64, so that no overflow is excused.
class VulkanMath : public VulkanAccuracy {
 public:
  explicit VulkanMath(const Formats& formats)
      : VulkanAccuracy{formats.arithmetic == DType::f16}, formats_(formats) {}

  /// For a result whose right value is `value`; 0 where the formula breaks down.
  [[nodiscard]] double bound(double value, Approximate result) const {
    return std::isfinite(result.error) ? result.error + formats_.storage_error(value, result.error)
                                       : 0;
  }

  /// The conformance tests round the interval outwards, which gives a driver one ULP more.
  [[nodiscard]] Approximate within(double ulps, Approximate x) const {
    return {
        x.value,
        x.error + (ulps + 1) * spacing_of(formats_.arithmetic).ulp(std::abs(x.value) + x.error)};
  }

  [[nodiscard]] Approximate add(Approximate a, Approximate b) const {
    return within(0, {a.value + b.value, a.error + b.error});
  }
  [[nodiscard]] Approximate subtract(Approximate a, Approximate b) const {
    return add(a, {-b.value, b.error});
  }
  [[nodiscard]] Approximate multiply(Approximate a, Approximate b) const {
    return within(0, {a.value * b.value,
                      std::abs(a.value) * b.error + (std::abs(b.value) + b.error) * a.error});
  }
  [[nodiscard]] Approximate divide(Approximate a, Approximate b) const {
    const double quotient = a.value / b.value;
    return within(divide_ulps,
                  {quotient, (a.error + std::abs(quotient) * b.error) / std::abs(b.value)});
  }
  [[nodiscard]] Approximate inverse_root(double x) const {
    return within(inverse_root_ulps, 1 / std::sqrt(x));
  }

  [[nodiscard]] Approximate exp(Approximate x) const {
    return within(exp_ulps(x.value), {std::exp(x.value), std::exp(x.value) * std::expm1(x.error)});
  }
  [[nodiscard]] Approximate exp2(Approximate x) const {
    return within(exp_ulps(x.value),
                  {std::exp2(x.value), std::exp2(x.value) * (std::exp2(x.error) - 1)});
  }

  [[nodiscard]] Approximate log(Approximate x, double base = std::numbers::e) const {
    const Approximate exact(std::log(x.value) / std::log(base), x.error / x.value / std::log(base));
    if (x.value + x.error < 0.5 || x.value - x.error > 2) return within(log_ulps, exact);
    return {exact.value, exact.error + log_error_near_one()};
  }

  /// Vulkan promises nothing past ±π. There it gets what reducing the angle by a rounded 2π costs.
  [[nodiscard]] double sine_error(double angle) const {
    const double past = std::abs(angle) > std::numbers::pi ? std::abs(angle) : 0;
    return sine_error_within_pi() + formats_.rounding_error(2 * past, 1);
  }
  [[nodiscard]] Approximate arctangent(double exact) const {
    return within(arctangent_ulps(), exact);
  }

 private:
  Formats formats_;
};

}  // namespace vkdrift
