#pragma once

#include "kernels/ops/chain/step.hpp"

namespace vkdrift {

/// The steps' plans joined into one, with a checkpoint for each. A packed step hands its texels,
/// padding and all, straight to a packed step that reads it.
PlanResult chain_plan(const Steps& steps, const PlanRequest& request);

}  // namespace vkdrift
