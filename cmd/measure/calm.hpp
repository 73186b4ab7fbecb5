#pragma once

#include <vector>
#include "cmd/results/timing.hpp"

namespace vkdrift {

/// Tells from one back end's calibration times when its machine was busy with something else.
class CalmGauge {
 public:
  explicit CalmGauge(bool is_processor) : slack_(is_processor ? 1.12 : 1.05) {}

  void observe(const Round& round);
  /// Judged by all that was observed so far.
  [[nodiscard]] bool is_calm(const Round& round) const;
  [[nodiscard]] std::size_t calm_rounds(const Timing& time) const;

  /// Leaves the calm rounds. Where they are too few it leaves the calmest, and flags the time.
  void sift(Timing& time) const;

 private:
  double slack_;
  std::vector<double> sorted_ns_;
};

}  // namespace vkdrift
