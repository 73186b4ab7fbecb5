#pragma once

#include <memory>
#include <span>

#include "cmd/engine/original.hpp"

namespace vkdrift {

/// Gives the rows of `"reference": "exact"` their standard, for trials that share `inputs`.
class ExactJudge {
 public:
  ExactJudge(std::shared_ptr<const StoredInputs> inputs, Interpreter& interpreter, ThreadPool& pool)
      : inputs_(std::move(inputs)), interpreter_(interpreter), pool_(pool) {}

  /// It refers to `run` and to this judge.
  Workload workload_for(const Trial& trial, const interpreter::Interpretation& run);

  /// The program's own results, and under --against `outputs` beside those of the old capture.
  void judge_capture(const Trial& trial, const interpreter::Interpretation& run,
                     std::span<const Tensor> outputs, Row& row);

 private:
  /// The run whose twins are right: a captured case's original, or else `run` itself.
  const interpreter::Interpretation& standard_for(const Trial& trial,
                                                  const interpreter::Interpretation& run);
  Workload held_to(const interpreter::Interpretation& standard,
                   const interpreter::Interpretation& run);

  std::shared_ptr<const StoredInputs> inputs_;
  Interpreter& interpreter_;
  ThreadPool& pool_;
  std::unique_ptr<Original> original_;
};

}  // namespace vkdrift
