#pragma once

#include <span>

#include "cmd/results/comparison.hpp"
#include "cmd/results/timing.hpp"

namespace vkdrift {

/// What the times of one device are judged by.
struct TimeStandard {
  double threshold = 0;  ///< the least change that counts, as a share
  double tail = 0;       ///< the chance of a false verdict that one row may take
  bool is_processor = false;
};

struct TimePair {
  const Timing& before;
  const Timing& after;
};

/// Both times need samples above zero.
bool can_compare(const Timing& before, const Timing& after);

/// For times from two runs, whose noise differs. docs/gating.md names the steps.
std::vector<TimeChange> judge_stored_times(std::span<const TimePair> pairs,
                                           const TimeStandard& standard);

/// With fewer, the sign test can show no change.
std::size_t least_paired_rounds(const TimeStandard& standard);

/// For times whose samples were taken in pairs, so that their noise cancels.
TimeChange judge_paired_time(const TimePair& pair, const TimeStandard& standard);

}  // namespace vkdrift
