#pragma once

#include <functional>

#include "cmd/judge/time_change.hpp"
#include "cmd/results/row.hpp"

namespace vkdrift {

/// Gives a round for the new row and one for the old, or throws.
using TimeBoth = std::function<std::array<Timing, 2>(std::size_t batch)>;

struct PairedBudget {
  double seconds;
  double for_suspects;
};

/// Replaces the samples of two timed rows by paired ones, until their ratio is clear or the budget
/// is spent. A round that goes wrong makes the new row an error.
void time_in_pairs(Row& now, Row& old, const TimeBoth& time_both, const TimeStandard& standard,
                   PairedBudget budget);

}  // namespace vkdrift
