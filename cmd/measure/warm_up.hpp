#pragma once

#include <chrono>
#include <optional>

#include "cmd/measure/sampler.hpp"

namespace vkdrift {

/// How long to warm a GPU up. It idles while the host checks results, and its driver answers a few
/// seconds of that by lowering the clock. An H100 then reads up to twice as slow, with a tight
/// interval, until it has been under load for 0.3 s. After such a load it holds for over a second.
class WarmUpPolicy {
 public:
  using Clock = std::chrono::steady_clock;

  /// The caller warms up for that long at once.
  double seconds_at(Clock::time_point now) {
    if (last_load_ && now - *last_load_ < load + hold) return short_warm_up_seconds;
    last_load_ = now;
    return load.count();
  }

 private:
  static constexpr std::chrono::duration<double> load{0.5};
  static constexpr std::chrono::duration<double> hold{1};

  std::optional<Clock::time_point> last_load_;
};

}  // namespace vkdrift
