#pragma once

#include "cmd/engine/trial.hpp"
#include "cmd/results/explanation.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

/// Runs a trial whose kernel can run, pass by pass. Fills in the passes, steps and findings.
Explanation trace_passes(const Trial& trial, Backend& backend, ThreadPool& pool);

}  // namespace vkdrift
