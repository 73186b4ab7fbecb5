#pragma once

#include "cmd/diagnose/harness.hpp"
#include "cmd/engine/trial.hpp"
#include "cmd/results/explanation.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

/// Traces a trial, and tries other variants in its place. `row` is its outcome, and its kernel must
/// have run.
Explanation explain(const Trial& trial, Row row, Harness& harness);

/// Runs a trial whose kernel can run, pass by pass. Fills in the passes, steps and findings.
Explanation trace_passes(const Trial& trial, Backend& backend, ThreadPool& pool);

}  // namespace vkdrift
