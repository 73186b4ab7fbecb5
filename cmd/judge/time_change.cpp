#include "cmd/judge/time_change.hpp"

#include <algorithm>
#include <cmath>
#include "cmd/measure/rounds.hpp"
#include "cmd/measure/statistics.hpp"
#include "kernels/lists.hpp"

namespace vkdrift {

namespace {

// With fewer, the rows that did change could set the scatter.
constexpr std::size_t least_rows_for_scatter = 8;
// Fewer could not pass a rank test that is corrected for many rows.
constexpr std::size_t least_samples = 9;

void keep_least(std::vector<double>& values, double share, std::size_t least) {
  std::sort(values.begin(), values.end());
  const auto wanted = static_cast<std::size_t>(share * static_cast<double>(values.size()));
  values.resize(std::min(values.size(), std::max(wanted, least)));
}

/// On a processor a few rows always stray much further than the rest, since each core has a fast
/// and a slow state. Their fastest rounds were not seen to stray more than this.
double outlier_spread(const TimeStandard& standard) {
  return standard.is_processor ? std::min(8 * standard.scatter, 0.2) : 0;
}

/// Noise only adds time on a processor, and a row that was tried this often has had its quiet
/// moments.
bool has_many_rounds(const LogTime& time, const TimeStandard& standard) {
  constexpr std::size_t many_rounds = 48;
  return standard.is_processor && time.rounds_taken >= many_rounds;
}

/// The most of a shift that a slower machine may have caused.
double machine_allowance(const TimePair& pair, const TimeStandard& standard) {
  const double own = std::max(pair.machine(), 0.0);
  if (!standard.is_processor) return own;
  // The other rows say nothing about the later moments in which a suspect was measured again.
  const double machine =
      has_many_rounds(pair.after, standard) ? own : std::max(own, standard.machine);
  // A kernel on the one disturbed core of two loses twice as much as the calibration.
  return 2 * machine + pair.before.noise_gain;
}

/// How much of a shift is surely the row's own, where `low` is the low end of its interval.
double sure_slowdown(const TimePair& pair, const TimeStandard& standard, double shift, double low) {
  if (!has_many_rounds(pair.after, standard)) return low - machine_allowance(pair, standard);
  // A kernel follows the calibration by anything from nothing to twice as much. That doubt and the
  // interval's are independent, so they are not both at their worst.
  const double machine = pair.machine();
  return shift - machine - std::hypot(machine, shift - low) - pair.before.noise_gain;
}

double gain_from_noise(const Timing& time, const std::vector<double>& fastest) {
  NoiseGauge gauge(true);
  for (const Round& round : time.rounds) gauge.observe(round);
  std::vector<double> quiet;
  for (const RoundView& round : rounds_of(time)) {
    if (round.median_ns > 0 && gauge.is_quiet({round.samples_ns.size(), round.calibration_ns}))
      quiet.push_back(std::log(round.median_ns));
  }
  if (quiet.size() < least_rounds / 2) return 0;
  keep_least(quiet, 0, least_rounds / 2);
  return std::max(median_of(quiet) - median_of(fastest), 0.0);
}

/// How far the shift of an unchanged row may lie from zero, beyond what its samples show.
double spread_between_runs(const TimePair& pair, const TimeStandard& standard, double tail) {
  const double deviation =
      std::max(std::hypot(pair.before.standard_error, pair.after.standard_error), standard.scatter);
  return deviation * (has_many_rounds(pair.after, standard) ? 1.5 : normal_quantile(tail));
}

}  // namespace

LogTime::LogTime(const Timing& time, bool is_processor)
    : floor_ns(time.floor_ns.value_or(0)), rounds_taken(time.rounds.size() + time.rounds_dropped) {
  // A coarse clock may read zero.
  const auto logarithm = [&](double ns) { return std::log(std::max(ns, time.median_ns / 1000)); };
  samples = transformed(time.samples_ns, logarithm);
  std::vector<double> medians;
  std::vector<double> calibrations;
  for (const RoundView& round : rounds_of(time)) {
    medians.push_back(logarithm(round.median_ns));
    if (round.calibration_ns > 0) calibrations.push_back(std::log(round.calibration_ns));
  }
  if (is_processor && !time.rounds.empty()) {
    // On a busy host quiet moments may be one in fifty, and a tenth of a long wait would reach into
    // the cores' slow state.
    const double counted = std::min(0.1 * static_cast<double>(rounds_taken), double{least_rounds});
    const double share = std::min(0.25, counted / static_cast<double>(time.rounds.size()));
    keep_least(samples, share, least_samples);
    keep_least(medians, share, least_rounds / 2);
    keep_least(calibrations, share, least_rounds / 2);
    noise_gain = gain_from_noise(time, medians);
  }
  median = median_of(samples);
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

double median_machine(std::span<const TimePair> pairs) {
  return median_of(transformed(pairs, &TimePair::machine));
}

TimeChange judge_time(const TimePair& pair, const TimeStandard& standard) {
  const LogTime& from = pair.before;
  const LogTime& to = pair.after;
  const RankTest test(from.samples, to.samples);
  const double shift = test.shift();
  const double machine = pair.machine();

  // The rank test takes samples for independent, and knows nothing of how runs differ.
  const auto interval = [&](double tail, double least_spread) -> std::array<double, 2> {
    const auto [low, high] = test.interval(tail);
    const double spread = std::max(spread_between_runs(pair, standard, tail), least_spread);
    return {shift - std::hypot(shift - low, spread), shift + std::hypot(high - shift, spread)};
  };
  const auto [low, high] = interval(standard.tail, outlier_spread(standard));
  const double least = std::log1p(standard.threshold);
  const double least_certain = standard.is_processor ? least / 2 : 0;

  // A kernel may follow the machine's speed wholly, partly or not at all, so a change must hold
  // both as measured and relative to the calibration.
  const double if_slower = machine_allowance(pair, standard);
  const double if_faster = std::min(machine, 0.0);
  TimeChange change{.ratio = std::exp(shift),
                    .interval = {std::exp(low), std::exp(high)},
                    .machine = std::exp(machine)};
  const auto likely = interval(0.05, 0);
  const auto is_same = [&](double origin) {
    return std::abs(shift - origin) <= least && likely[0] - origin >= -2 * least &&
           likely[1] - origin <= 2 * least;
  };
  // Waking a thread takes several times as long on an idle core as on a busy one.
  const double floor_variation = standard.is_processor ? 2 : 0.1;
  const bool is_above_floor = std::abs(std::exp(to.median) - std::exp(from.median)) >=
                              floor_variation * std::max(from.floor_ns, to.floor_ns);
  if (is_above_floor && shift - if_slower > least &&
      sure_slowdown(pair, standard, shift, low) > least_certain) {
    change.pace = Pace::slower;
  } else if (is_above_floor && shift - if_faster + to.noise_gain < -least &&
             high - if_faster + to.noise_gain < -least_certain) {
    change.pace = Pace::faster;
  } else if (is_same(machine) || (is_same(0) && std::abs(machine) <= least)) {
    change.pace = Pace::same;
  }
  change.is_suspect =
      is_above_floor && change.pace != Pace::same &&
      shift - if_faster > std::max({least, 1.5 * standard.scatter, outlier_spread(standard)});
  change.is_within_allowance =
      change.is_suspect && change.pace == Pace::inconclusive && low > least_certain && machine > 0;
  return change;
}

}  // namespace vkdrift
