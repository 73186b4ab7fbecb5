#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>

namespace vkdrift {

/// When to load a GPU before timing it. It idles while the host checks results, and its driver
/// answers a few seconds of that by lowering the clock. An H100 then reads up to twice as slow,
/// with a tight interval, until it has been under load for 0.3 s. After such a load it holds for a
/// second.
class WarmUpPolicy {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::duration<double> load{0.5};

  /// If so, the caller loads the GPU at once.
  bool needs_load(double calibration_ns, Clock::time_point now) {
    fastest_ns_ = std::min(fastest_ns_, calibration_ns);
    if (last_load_ && (calibration_ns < fastest_ns_ * slack || now - *last_load_ < load + hold))
      return false;
    last_load_ = now;
    return true;
  }

 private:
  static constexpr std::chrono::duration<double> hold{1};
  static constexpr double slack = 1.02;

  std::optional<Clock::time_point> last_load_;
  double fastest_ns_ = HUGE_VAL;
};

}  // namespace vkdrift
