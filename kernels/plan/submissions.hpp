#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/plan/plan.hpp"

namespace vkdrift {

/// Desktops and phones reset a device that spends a few seconds in one submission.
constexpr double longest_submission_seconds = 0.5;

/// The places of a phase's passes, or of all, `repeats` times over, cut wherever a submission would
/// take too long. `seconds` are the passes' own, or empty to cut nowhere.
inline std::vector<std::vector<std::size_t>> submissions_of(const Plan& plan,
                                                            std::optional<Phase> phase,
                                                            std::size_t repeats,
                                                            std::span<const double> seconds) {
  std::vector<std::vector<std::size_t>> submissions(1);
  double taken = 0;
  for (std::size_t step = 0; step < repeats * plan.passes.size(); ++step) {
    const std::size_t pass = step % plan.passes.size();
    if (phase && plan.passes[pass].phase != *phase) continue;
    const double own = seconds.empty() ? 0 : seconds[pass];
    if (taken > 0 && taken + own > longest_submission_seconds) {
      submissions.emplace_back();
      taken = 0;
    }
    submissions.back().push_back(pass);
    taken += own;
  }
  return submissions;
}

}  // namespace vkdrift
