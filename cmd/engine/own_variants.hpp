#pragma once

#include "cmd/engine/trial.hpp"
#include "cmd/results/finding.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

/// Compiles and reflects the shaders of every user's variant among the trials, without a device.
/// Throws a UsageError that lists the first mistake of each variant.
void check_own_variants(const std::vector<Trial>& trials);

struct ReferenceRun {
  std::vector<Tensor> outputs;
  std::optional<Finding> fault;  ///< why it cannot be trusted, if so
};

/// Runs a case's reference variant on inputs in the trial's storage format, in f32 if it can.
ReferenceRun run_reference_variant(const Trial& trial, const NamedTensors& inputs,
                                   Backend& backend);

}  // namespace vkdrift
