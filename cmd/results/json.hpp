#pragma once

#include <string>
#include "cmd/results/comparison.hpp"
#include "cmd/results/results.hpp"
#include "cmd/results/stored_comparison.hpp"
#include "cmd/text/mistakes.hpp"

namespace vkdrift {

/// With one line per row, so that stored results diff well. Each row that `comparison` has gets its
/// verdicts.
std::string results_to_json(const Results& results, const Comparison* comparison = nullptr);

/// Unknown keys are kept for writing, and most known ones may be absent. Throws BadInput.
Results results_from_json(std::string text, StoredComparison* verdicts = nullptr);

}  // namespace vkdrift
