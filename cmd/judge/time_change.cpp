#include "cmd/judge/time_change.hpp"

#include <algorithm>
#include <cmath>
#include "cmd/measure/rank_test.hpp"
#include "cmd/measure/rounds.hpp"
#include "cmd/measure/statistics.hpp"

namespace vkdrift {

namespace {

/// A time in logarithms, so that ratios are shifts.
struct LogTime {
  explicit LogTime(const Timing& time) {
    // A coarse clock may read zero.
    for (const double sample : time.samples_ns)
      samples.push_back(std::log(std::max(sample, time.median_ns / 1000)));
    std::vector<double> medians;
    std::vector<double> calibrations;
    for (const RoundView& round : rounds_of(time)) {
      if (round.median_ns > 0) medians.push_back(std::log(round.median_ns));
      if (round.calibration_ns > 0) calibrations.push_back(std::log(round.calibration_ns));
    }
    if (!medians.empty())
      standard_error = robust_deviation(medians) / std::sqrt(static_cast<double>(medians.size()));
    if (!calibrations.empty()) calibration = median_of(calibrations);
  }

  std::vector<double> samples;
  double standard_error = 0;  ///< from how the rounds differ
  std::optional<double> calibration;
};

}  // namespace

bool can_compare(const Timing& before, const Timing& after) {
  return before.median_ns > 0 && after.median_ns > 0 && !before.samples_ns.empty() &&
         !after.samples_ns.empty();
}

double log_ratio(const Timing& before, const Timing& after) {
  return std::log(after.median_ns / before.median_ns);
}

TimeChange judge_time(const Timing& before, const Timing& after, const TimeStandard& standard) {
  const LogTime from(before);
  const LogTime to(after);
  const RankTest test(from.samples, to.samples);
  const double shift = test.shift();
  const double machine =
      from.calibration && to.calibration ? *to.calibration - *from.calibration : 0;

  // The rank test takes samples for independent, and knows nothing of how runs differ.
  const double between_runs =
      std::max(std::hypot(from.standard_error, to.standard_error), standard.suite_deviation);
  const auto interval = [&](double tail) -> std::array<double, 2> {
    const auto [low, high] = test.interval(tail);
    const double spread = normal_quantile(tail) * between_runs;
    return {shift - std::hypot(shift - low, spread), shift + std::hypot(high - shift, spread)};
  };
  const auto [low, high] = interval(standard.tail);
  const double least = std::log1p(standard.threshold);

  // A kernel may follow the machine's speed wholly, partly or not at all, so a change must hold
  // both as measured and relative to the calibration.
  const double if_slower = std::max(machine, 0.0);
  const double if_faster = std::min(machine, 0.0);
  TimeChange change{.ratio = std::exp(shift),
                    .interval = {std::exp(low), std::exp(high)},
                    .machine = std::exp(machine)};
  const auto likely = interval(0.05);
  const auto is_same = [&](double origin) {
    return std::abs(shift - origin) <= least && likely[0] - origin >= -2 * least &&
           likely[1] - origin <= 2 * least;
  };
  const double floor = std::max(before.floor_ns.value_or(0), after.floor_ns.value_or(0));
  const bool is_above_floor =
      std::abs(after.median_ns - before.median_ns) >= standard.floor_variation * floor;
  if (is_above_floor && shift - if_slower > least && low - if_slower > least / 2) {
    change.pace = Pace::slower;
  } else if (is_above_floor && shift - if_faster < -least && high - if_faster < -least / 2) {
    change.pace = Pace::faster;
  } else if (is_same(machine) || (is_same(0) && std::abs(machine) <= least)) {
    change.pace = Pace::same;
  }
  change.is_suspect = is_above_floor && change.pace != Pace::same && shift - if_faster > least;
  return change;
}

}  // namespace vkdrift
