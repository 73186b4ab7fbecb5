#pragma once

#include <span>
#include <vector>

namespace vkdrift {

/// A logarithmic axis over some values. Zero and infinity get places at its ends if they occur.
class LogAxis {
 public:
  explicit LogAxis(std::span<const double> values);

  /// From 0 to 1.
  [[nodiscard]] double place(double value) const;
  /// Round values, six at most beside zero and infinity.
  [[nodiscard]] std::vector<double> ticks() const;

 private:
  double low_ = 0;  ///< as decimal logarithms; above `high_` if there is no such value
  double high_ = 0;
  bool has_zero_ = false;
  bool has_infinity_ = false;
};

}  // namespace vkdrift
