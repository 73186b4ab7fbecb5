#pragma once

#include <vector>
#include "cmd/results/timing.hpp"

namespace vkdrift {

/// Tells from one back end's calibration times when its machine was busy with something else.
class NoiseGauge {
 public:
  explicit NoiseGauge(bool is_processor) : slack_(is_processor ? 1.12 : 1.05) {}

  void observe(const Round& round);
  /// Judged by all that was observed so far.
  [[nodiscard]] bool is_quiet(const Round& round) const;
  [[nodiscard]] std::size_t quiet_rounds(const Timing& time) const;

  /// Leaves the quiet rounds. Where they are too few it leaves the quietest, and flags the time.
  void drop_noisy_rounds(Timing& time) const;

 private:
  double slack_;
  std::vector<double> sorted_ns_;
};

}  // namespace vkdrift
