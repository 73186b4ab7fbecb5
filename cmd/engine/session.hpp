#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>
#include "cmd/engine/interleaver.hpp"
#include "cmd/engine/supervisor.hpp"
#include "cmd/judge/regression.hpp"
#include "cmd/results/comparison.hpp"

namespace vkdrift {

struct SessionOptions {
  bool is_timed = true;
  std::size_t runs = 1;
  double timeout_seconds = 0;
  SamplingRule sampling;
  Inspection inspection = Inspection::sample;

  [[nodiscard]] Effort first_effort() const {
    return {.clock = is_timed ? Effort::Clock::round : Effort::Clock::none,
            .runs = runs,
            .inspection = inspection};
  }
};

/// Checks and times trials in a worker, and fills in the results as it goes, so that they are whole
/// at any interruption. Calls throw Interrupted.
class Session {
 public:
  using ShowProgress = std::function<void(std::size_t done, std::string_view activity)>;

  /// Runs the trials at the places `own`, into results that have no rows yet. Opens the devices.
  Session(const std::vector<Trial>& trials, std::span<const std::size_t> own,
          const WorkerOptions& worker, SessionOptions options, Results& results, ShowProgress show);

  /// Returns what went wrong. Rows with smaller tensors may run all the same.
  std::vector<std::string> measure_bandwidth();
  /// Adds the next group of rows, whose rounds are interleaved. False once there are none.
  bool run_next_group();
  /// Goes back for a while to the rows that met a busy machine too often. Returns their places.
  std::vector<std::size_t> wait_for_quiet_rounds();
  /// Adds rounds from a new worker to the rows at these places.
  void measure_afresh(std::span<const std::size_t> places);
  /// From now on, each row is timed in pairs with the trial of its id among those at `places`.
  /// Those are checked first, into `old`.
  void pair_with(std::span<const std::size_t> places, Results& old, const GateRules& rules,
                 std::size_t retries);
  /// Closes the devices, and returns whether that went without a fault.
  bool finish() { return supervisor_.finish(); }

 private:
  Row evaluate(std::size_t trial, const Effort& effort);
  /// How many of these trials, from the first on, make a group.
  [[nodiscard]] std::size_t group_size(std::span<const std::size_t> trials) const;
  [[nodiscard]] double wait_budget_seconds() const;
  /// Group by group, each with its share of the time.
  void add_rounds(std::span<const std::size_t> places, std::size_t more, double seconds);
  /// False for a row that has no partner to be timed with.
  bool time_with_partner(std::size_t trial, Row& row);

  const std::vector<Trial>& trials_;
  std::span<const std::size_t> own_;
  SessionOptions options_;
  Results& results_;
  ShowProgress show_;
  Supervisor supervisor_;
  Interleaver interleaver_;
  double start_ = wall_seconds();
  double first_pass_seconds_ = 0;
  std::map<std::string, TimedRow> partners_;  ///< by id
  GateRules rules_;
  std::size_t retries_ = 0;
};

}  // namespace vkdrift
