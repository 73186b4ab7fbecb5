#pragma once

#include "cmd/engine/trial.hpp"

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

}  // namespace vkdrift
