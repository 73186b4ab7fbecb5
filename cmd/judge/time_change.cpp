#include <algorithm>
#include <cmath>

#include "cmd/judge/time_change.hpp"
#include "cmd/measure/rounds.hpp"
#include "cmd/measure/statistics.hpp"
#include "kernels/lists.hpp"

namespace vkdrift {

// In logarithms, so that ratios are shifts.
namespace {

using Interval = std::array<double, 2>;

/// A coarse clock may read zero.
double log_time(double ns, const Timing& time) {
  return std::log(std::max(ns, time.median_ns / 1000));
}

/// What a run found: of the row, and of the calibration beside it.
struct Level {
  MedianEstimate time;
  std::optional<double> calibration;
};

Level level_of(const Timing& time, const TimeStandard& standard) {
  // On a processor, neighbours can only add time.
  const auto counted = [&](double RoundView::* figure) {
    std::vector<double> all = transformed(rounds_of(time), figure);
    std::ranges::sort(all);
    if (standard.is_processor) all.resize(std::min(all.size(), fewest_rounds));
    return all;
  };
  std::vector<double> values =
      time.rounds.empty() ? time.samples_ns : counted(&RoundView::median_ns);
  for (double& value : values) value = log_time(value, time);
  // Both runs must err for a false verdict.
  Level level{estimate_median(values, std::sqrt(standard.tail))};
  if (values.size() < fewest_rounds) level.time.interval = {-HUGE_VAL, HUGE_VAL};
  const double calibration = median_of(counted(&RoundView::calibration_ns));
  if (calibration > 0) level.calibration = std::log(calibration);
  return level;
}

/// `machine` is as much of the shift as the machine may have caused, from least to most.
Pace pace_of(double shift, Interval interval, Interval machine, double least,
             double least_certain) {
  if (shift - machine[1] > least && interval[0] - machine[1] > least_certain) return Pace::slower;
  if (shift - machine[0] < -least && interval[1] - machine[0] < -least_certain) return Pace::faster;
  return Pace::inconclusive;
}

bool is_same(double shift, Interval interval, double origin, double least) {
  return std::abs(shift - origin) <= least && interval[0] - origin >= -2 * least &&
         interval[1] - origin <= 2 * least;
}

TimeChange judge_levels(const Level& from, const Level& to, double scatter, double floor_ns,
                        const TimeStandard& standard) {
  const double least = std::log1p(standard.threshold);
  const double shift = to.time.median - from.time.median;
  const Interval within{to.time.interval[0] - from.time.interval[1],
                        to.time.interval[1] - from.time.interval[0]};
  // On a processor a few rows always stray much further than the rest, as cores move.
  const double between =
      standard.is_processor ? std::min(8 * scatter, 0.3) : normal_quantile(standard.tail) * scatter;
  const Interval interval{within[0] - between, within[1] + between};
  const double machine =
      from.calibration && to.calibration ? *to.calibration - *from.calibration : 0;
  // A kernel on the one disturbed core of two loses twice as much as the calibration.
  const Interval by_machine{std::min(machine, 0.0),
                            std::max(machine, 0.0) * (standard.is_processor ? 2 : 1)};
  // Waking a thread takes several times as long on an idle core as on a busy one.
  const bool is_above_floor = std::abs(std::exp(to.time.median) - std::exp(from.time.median)) >=
                              (standard.is_processor ? 2 : 0.1) * floor_ns;

  Pace pace = is_above_floor ? pace_of(shift, interval, by_machine, least,
                                       standard.is_processor ? least / 2 : 0)
                             : Pace::inconclusive;
  if (pace == Pace::inconclusive &&
      (is_same(shift, within, machine, least) ||
       (is_same(shift, within, 0, least) && std::abs(machine) <= least)))
    pace = Pace::same;
  return {.pace = pace,
          .ratio = std::exp(shift),
          .interval = {std::exp(interval[0]), std::exp(interval[1])},
          .machine = std::exp(machine),
          .is_suspect = is_above_floor && pace != Pace::same &&
                        shift - by_machine[0] > std::max(least, between / 2)};
}

}  // namespace

bool can_compare(const Timing& before, const Timing& after) {
  return before.median_ns > 0 && after.median_ns > 0 && !before.samples_ns.empty() &&
         !after.samples_ns.empty();
}

std::vector<TimeChange> judge_stored_times(std::span<const TimePair> pairs,
                                           const TimeStandard& standard) {
  const auto levels = transformed(pairs, [&](const TimePair& pair) {
    return std::pair(level_of(pair.before, standard), level_of(pair.after, standard));
  });
  // Most rows did not change, so how their shifts scatter is noise. It takes a few to tell.
  const auto shifts = transformed(
      levels, [](const auto& both) { return both.second.time.median - both.first.time.median; });
  const double scatter = shifts.size() < 8 ? 0 : robust_deviation(shifts);
  std::vector<TimeChange> changes;
  changes.reserve(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i)
    changes.push_back(judge_levels(
        levels[i].first, levels[i].second, scatter,
        std::max(pairs[i].before.floor_ns, pairs[i].after.floor_ns).value_or(0), standard));
  return changes;
}

std::size_t least_paired_rounds(const TimeStandard& standard) {
  return static_cast<std::size_t>(std::ceil(-std::log2(standard.tail)));
}

TimeChange judge_paired_time(const TimePair& pair, const TimeStandard& standard) {
  // The pairs of a round share command buffers, whose place in memory is worth 1% of a short time.
  std::vector<double> shifts;
  std::size_t next = 0;
  for (const Round& round : pair.after.rounds) {
    std::vector<double> own;
    for (; own.size() < round.samples; ++next)
      own.push_back(log_time(pair.after.samples_ns.at(next), pair.after) -
                    log_time(pair.before.samples_ns.at(next), pair.before));
    shifts.push_back(median_of(own));
  }
  const double least = std::log1p(standard.threshold);
  auto [shift, interval] = estimate_median(shifts, standard.tail);
  if (shifts.size() < least_paired_rounds(standard)) interval = {-HUGE_VAL, HUGE_VAL};
  const Interval likely = estimate_median(shifts, 0.02).interval;
  const bool is_above_floor =
      std::abs(std::expm1(shift)) * pair.before.median_ns >= 0.1 * pair.after.floor_ns.value_or(0);
  Pace pace = is_above_floor ? pace_of(shift, interval, {}, least, least / 2) : Pace::inconclusive;
  if (pace == Pace::inconclusive && is_same(shift, likely, 0, least)) pace = Pace::same;
  return {.pace = pace,
          .ratio = std::exp(shift),
          .interval = {std::exp(interval[0]), std::exp(interval[1])},
          .is_suspect = is_above_floor && shift > least / 2 && likely[1] > least};
}

}  // namespace vkdrift
