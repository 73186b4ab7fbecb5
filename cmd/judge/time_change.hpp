#pragma once

#include <optional>
#include <span>
#include <vector>
#include "cmd/results/comparison.hpp"

namespace vkdrift {

/// What a pair of times is judged by, beside its samples.
struct TimeStandard {
  double threshold = 0;  ///< the least change that counts, as a share
  double tail = 0;       ///< the chance of a false verdict that this row may take
  double scatter = 0;
  double machine = 0;  ///< TimePair::machine of the device's median row
  bool is_processor = false;
};

/// Both times need samples above zero.
bool can_compare(const Timing& before, const Timing& after);

/// A time as the gate sees it: in logarithms, so that ratios are shifts.
struct LogTime {
  /// On a processor, neighbours come and go and can only add time, so the fastest rounds count.
  LogTime(const Timing& time, bool is_processor);

  std::vector<double> samples;
  double median = 0;
  double standard_error = 0;  ///< from how the rounds differ
  std::optional<double> calibration;
  /// How much faster than in its quiet rounds it ran. Cores that share a cache slow the
  /// calibration, and speed a kernel that hands data between them.
  double noise_gain = 0;
  double floor_ns = 0;
  std::size_t rounds_taken = 0;
};

struct TimePair {
  LogTime before;
  LogTime after;

  /// How much slower the calibration ran; 0 if that is not known.
  [[nodiscard]] double machine() const {
    return before.calibration && after.calibration ? *after.calibration - *before.calibration : 0;
  }
};

/// How the changes of one device's rows scatter. Most rows did not change, so it is noise.
double scatter_of(std::span<const TimePair> pairs);

double median_machine(std::span<const TimePair> pairs);

TimeChange judge_time(const TimePair& pair, const TimeStandard& standard);

}  // namespace vkdrift
