#pragma once

#include <optional>

#include <cmath>
#include "cmd/engine/workload.hpp"
#include "cmd/measure/timing.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

struct Evaluation {
  Row row;
  std::optional<Tensor> output;  ///< absent unless the kernel ran
};

/// How much is done for a row.
struct Effort {
  enum class Clock : std::uint8_t { none, glance, samples };

  Clock clock = Clock::none;
  /// A row that a glance finds slower than this is `skipped` unchecked, and keeps that time.
  double cutoff_ns = HUGE_VAL;
  std::size_t runs = 1;
};

/// A trial's row before anything has run: an `error` without a reason.
Row blank_row(const Trial& trial, const std::string& device);

/// Turns trials into rows, and keeps the last workload for the next trial. The trials' cases must
/// outlive it.
class Evaluator {
 public:
  Evaluator(ThreadPool& pool, Timer& timer) : pool_(pool), timer_(timer) {}

  /// Whatever goes wrong on the way makes the row an `error`.
  Evaluation evaluate(const Trial& trial, Backend& backend, const Effort& effort = {});

 private:
  void run(const Trial& trial, Backend& backend, const Effort& effort, Evaluation& evaluation);
  const Workload& workload_for(const Trial& trial, Backend& backend);

  ThreadPool& pool_;
  Timer& timer_;
  std::optional<Workload> workload_;
};

}  // namespace vkdrift
