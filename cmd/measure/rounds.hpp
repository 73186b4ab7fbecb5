#pragma once

#include <cstddef>
#include <span>
#include <vector>
#include "cmd/results/timing.hpp"

namespace vkdrift {

// A row's time as a series of rounds. Samples of one round share buffers and a moment, so only
// rounds count as independent.

/// Fewer say too little about how rounds differ.
constexpr std::size_t least_rounds = 6;
/// Where the machine is busy or the kernel very slow, these must do.
constexpr std::size_t fewest_rounds = 4;

struct RoundView {
  std::span<const double> samples_ns;
  double median_ns = 0;
  double calibration_ns = 0;  ///< 0 where it is not known
};

/// A time that was stored without rounds is one.
std::vector<RoundView> rounds_of(const Timing& time);

/// Sets the median and its interval from the samples and the rounds.
void summarise(Timing& time);
/// Appends the samples and rounds of `later`, and summarises.
void add_rounds(Timing& time, const Timing& later);

/// The farther end of the interval, as a share of the median.
double relative_spread(const Timing& time);

/// Whether the later half of the rounds is clearly unlike the earlier one.
bool has_drifted(const Timing& time);

void set_flag(Timing& time, TimeFlag flag, bool holds);

/// Tells from one back end's calibration times when its machine was busy with something else.
class NoiseGauge {
 public:
  explicit NoiseGauge(bool is_processor) : slack_(is_processor ? 1.12 : 1.05) {}

  void observe(const Round& round);
  /// Judged by all that was observed so far.
  [[nodiscard]] bool is_quiet(const Round& round) const;
  [[nodiscard]] std::size_t quiet_rounds(const Timing& time) const;

  /// Leaves the quiet rounds. Where they are too few it leaves the quietest, and flags the time.
  void drop_noisy_rounds(Timing& time) const;

 private:
  double slack_;
  std::vector<double> sorted_ns_;
};

}  // namespace vkdrift
