#pragma once

#include "cmd/diagnose/workbench.hpp"
#include "cmd/results/explanation.hpp"

namespace vkdrift {

/// Runs a trial pass by pass. `row` is its outcome, and its kernel must have run.
Explanation explain(const Trial& trial, Row row, Workbench& bench);

}  // namespace vkdrift
