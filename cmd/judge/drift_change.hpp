#pragma once

#include <string>
#include "cmd/results/row.hpp"

namespace vkdrift {

/// How a row's drift grew by more than `threshold`, in words; empty if it did not. The rows must
/// have had the same inputs.
std::string drift_growth(const Row& before, const Row& after, double threshold);

/// False only where their records show a difference.
bool have_same_inputs(const Row& before, const Row& after);

}  // namespace vkdrift
