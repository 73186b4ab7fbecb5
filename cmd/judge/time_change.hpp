#pragma once

#include "cmd/results/comparison.hpp"

namespace vkdrift {

/// What a pair of times is judged by, beside its samples.
struct TimeStandard {
  double threshold = 0;  ///< the least change that counts, as a share
  double tail = 0;       ///< the chance of a false verdict that this row may take
  /// How the logarithm of the ratio scatters over the device's rows, which mostly did not change.
  double suite_deviation = 0;
  /// By how many times its own value the cost of launching work varies between runs.
  double floor_variation = 0;
};

/// Both times need samples above zero.
bool can_compare(const Timing& before, const Timing& after);

/// The logarithm of the ratio of the medians.
double log_ratio(const Timing& before, const Timing& after);

TimeChange judge_time(const Timing& before, const Timing& after, const TimeStandard& standard);

}  // namespace vkdrift
