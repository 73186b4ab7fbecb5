#include "cmd/engine/paired_timing.hpp"
#include "cmd/measure/rounds.hpp"
#include "kernels/platform/signals.hpp"

namespace vkdrift {

void time_in_pairs(Row& now, Row& old, const TimeBoth& time_both, const TimeStandard& standard,
                   PairedBudget budget) try {
  if (!now.time || !old.time || !can_compare(*old.time, *now.time)) return;
  std::array times{*now.time, *old.time};
  for (Timing& time : times) {
    time.samples_ns.clear();
    time.rounds.clear();
    time.batch = std::min(now.time->batch, old.time->batch);
    time.is_paired = true;
  }
  const double start = wall_seconds();
  while (!times[0].stopped) {
    const std::array<Timing, 2> round = time_both(times[0].batch);
    add_rounds(times[0], round[0]);
    add_rounds(times[1], round[1]);
    const std::size_t rounds = times[0].rounds.size();
    if (rounds < least_rounds) continue;
    const TimeChange change = judge_paired_time({times[1], times[0]}, standard);
    if (change.pace == Pace::slower || (change.pace != Pace::inconclusive && !change.is_suspect)) {
      times[0].stopped = Stop::tight;
    } else if (wall_seconds() - start >
               (change.is_suspect ? budget.for_suspects : budget.seconds)) {
      const bool has_moved = std::abs(change.ratio - 1) > standard.threshold;
      if (!has_moved || rounds >= least_paired_rounds(standard)) times[0].stopped = Stop::budget;
    }
  }
  now.time = std::move(times[0]);
  old.time = std::move(times[1]);
} catch (const std::exception& error) {
  now.set_error(error.what());
  now.time.reset();
}

}  // namespace vkdrift
