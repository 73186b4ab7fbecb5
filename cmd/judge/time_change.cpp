#include "cmd/judge/time_change.hpp"

#include <algorithm>
#include <cmath>
#include "cmd/measure/rank_test.hpp"
#include "cmd/measure/rounds.hpp"
#include "cmd/measure/statistics.hpp"

namespace vkdrift {

namespace {

// With fewer, the rows that did change could set the scatter.
constexpr std::size_t least_rows_for_scatter = 8;
// Fewer could not pass a rank test that is corrected for many rows.
constexpr std::size_t least_samples = 9;

std::size_t half_of(std::size_t count, std::size_t least) {
  return std::min(count, std::max(least, (count + 1) / 2));
}

}  // namespace

LogTime::LogTime(const Timing& time, bool is_processor) : floor_ns(time.floor_ns.value_or(0)) {
  // A coarse clock may read zero.
  const auto logarithm = [&](double ns) { return std::log(std::max(ns, time.median_ns / 1000)); };
  std::transform(time.samples_ns.begin(), time.samples_ns.end(), std::back_inserter(samples),
                 logarithm);
  std::vector<RoundView> rounds = rounds_of(time);
  if (is_processor) {
    std::sort(samples.begin(), samples.end());
    samples.resize(half_of(samples.size(), least_samples));
    std::sort(rounds.begin(), rounds.end(),
              [](const RoundView& a, const RoundView& b) { return a.median_ns < b.median_ns; });
    rounds.resize(half_of(rounds.size(), least_rounds / 2));
  }
  median = median_of(samples);

  std::vector<double> medians;
  std::vector<double> calibrations;
  for (const RoundView& round : rounds) {
    medians.push_back(logarithm(round.median_ns));
    if (round.calibration_ns > 0) calibrations.push_back(std::log(round.calibration_ns));
  }
  standard_error = robust_deviation(medians) / std::sqrt(static_cast<double>(medians.size()));
  if (!calibrations.empty()) calibration = median_of(calibrations);
}

bool can_compare(const Timing& before, const Timing& after) {
  return before.median_ns > 0 && after.median_ns > 0 && !before.samples_ns.empty() &&
         !after.samples_ns.empty();
}

double scatter_of(std::span<const TimePair> pairs) {
  if (pairs.size() < least_rows_for_scatter) return 0;
  std::vector<double> measured;
  std::vector<double> calibrated;
  for (const TimePair& pair : pairs) {
    measured.push_back(pair.after.median - pair.before.median);
    calibrated.push_back(measured.back() - pair.machine());
  }
  return std::min(robust_deviation(measured), robust_deviation(calibrated));
}

TimeChange judge_time(const TimePair& pair, const TimeStandard& standard) {
  const LogTime& from = pair.before;
  const LogTime& to = pair.after;
  const RankTest test(from.samples, to.samples);
  const double shift = test.shift();
  const double machine = pair.machine();

  // The rank test takes samples for independent, and knows nothing of how runs differ.
  const double between_runs =
      std::max(std::hypot(from.standard_error, to.standard_error), standard.scatter);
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
  const bool is_above_floor = std::abs(std::exp(to.median) - std::exp(from.median)) >=
                              standard.floor_variation * std::max(from.floor_ns, to.floor_ns);
  if (is_above_floor && shift - if_slower > least && low - if_slower > least / 2) {
    change.pace = Pace::slower;
  } else if (is_above_floor && shift - if_faster < -least && high - if_faster < -least / 2) {
    change.pace = Pace::faster;
  } else if (is_same(machine) || (is_same(0) && std::abs(machine) <= least)) {
    change.pace = Pace::same;
  }
  change.is_suspect = is_above_floor && change.pace != Pace::same &&
                      shift - if_faster > std::max(least, 1.5 * standard.scatter);
  return change;
}

}  // namespace vkdrift
