#pragma once

#include <functional>
#include "cmd/diagnose/candidates.hpp"
#include "cmd/engine/evaluator.hpp"
#include "cmd/results/results.hpp"
#include "cmd/results/tuning.hpp"

namespace vkdrift {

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
