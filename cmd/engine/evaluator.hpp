#pragma once

#include <optional>

#include "cmd/engine/workload.hpp"
#include "cmd/measure/timing.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

struct Evaluation {
  Row row;
  std::optional<Tensor> output;  ///< absent unless the kernel ran
};

/// Turns trials into rows, and keeps the last workload for the next trial. The trials' cases must
/// outlive it.
class Evaluator {
 public:
  /// Without a timer, rows are only checked.
  Evaluator(ThreadPool& pool, Timer* timer) : pool_(pool), timer_(timer) {}

  /// Whatever goes wrong on the way makes the row an `error`.
  Evaluation evaluate(const Trial& trial, Backend& backend);

 private:
  void run(const Trial& trial, Backend& backend, Evaluation& evaluation);
  const Workload& workload_for(const Trial& trial);

  ThreadPool& pool_;
  Timer* timer_;
  std::optional<Workload> workload_;
};

}  // namespace vkdrift
