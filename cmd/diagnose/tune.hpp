#pragma once

#include <functional>
#include "cmd/engine/evaluator.hpp"
#include "cmd/engine/trial.hpp"
#include "cmd/results/results.hpp"
#include "cmd/results/tuning.hpp"

namespace vkdrift {

/// The trials that compete: those from `begin` to `end` share a case, back end and precision.
struct CandidateSet {
  std::size_t begin = 0;
  std::size_t end = 0;
};

std::vector<CandidateSet> candidate_sets_of(const std::vector<Trial>& trials);

/// The selected trials, but that a case with a user's shader leaves its built-in and reference
/// variants out unless flags pick them. A built-in variant that is not swept gets a range for each
/// parameter that is not set: every choice, or the powers of two around the default.
std::vector<Trial> candidates_of(const std::vector<Case>& cases, const Selection& selection);

struct TuneLimits {
  double budget_seconds = 0;
  double timeout_seconds = 0;  ///< for one row
  std::size_t runs = 1;        ///< of each finalist
};

using EvaluateTrial =
    std::function<Row(std::size_t trial, const Effort& effort, double timeout_seconds)>;

/// Screens candidates until most of the budget is spent, and then times the best, interleaved. It
/// overruns the budget only to find one that passes, and for the least rounds of the final.
Tuning tune(const std::vector<Trial>& trials, CandidateSet set,
            const std::vector<DeviceRecord>& devices, const TuneLimits& limits,
            const EvaluateTrial& evaluate);

}  // namespace vkdrift
