#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include "cmd/engine/evaluator.hpp"
#include "cmd/measure/rounds.hpp"
#include "cmd/results/results.hpp"
#include "kernels/platform/signals.hpp"

namespace vkdrift {

struct SamplingRule {
  double budget_seconds = 0.15;  ///< for one row
  /// The interval that is tight, as a share of the median. The default depends on the device.
  std::optional<double> target;
};

/// A row with the place of its trial.
struct TimedRow {
  std::size_t trial = 0;
  Row* row = nullptr;
};

/// Adds rounds to timed rows, interleaved so that a change in the device's clock or load falls
/// on all alike. A round that goes wrong makes its row an error.
class Interleaver {
 public:
  using Evaluate = std::function<Row(std::size_t trial, const Effort& effort)>;
  using Clock = std::function<double()>;  ///< in seconds

  Interleaver(Evaluate evaluate, const std::vector<DeviceRecord>& devices, SamplingRule rule,
              Clock clock = wall_seconds);

  /// For rows that have their first round: until each is tight or has spent its budget.
  void sample(std::span<const TimedRow> rows);
  /// Whether a row has too few rounds from a quiet machine, by all that is known of it now.
  [[nodiscard]] bool lacks_quiet_rounds(const Row& row) const;
  /// Until each row has `more` quiet rounds than now and enough in all, or the clock passes
  /// `deadline`. Each that wants a round gets one even so.
  void add_quiet_rounds(std::span<const TimedRow> rows, std::size_t more, double deadline);

 private:
  struct Device {
    NoiseGauge gauge;
    double target;
  };

  void add_round(const TimedRow& timed);
  [[nodiscard]] std::size_t quiet_rounds(const Row& row) const;
  [[nodiscard]] bool is_tight(const Row& row) const;
  void set_summary(Row& row) const;

  Evaluate evaluate_;
  SamplingRule rule_;
  Clock clock_;

  std::map<std::string, Device> devices_;  ///< by back end
};

}  // namespace vkdrift
