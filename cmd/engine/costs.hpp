#pragma once

#include "cmd/results/row.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

/// What the op's passes take, without packing and unpacking.
Costs costs_of(const Plan& plan, const Execution& execution);

}  // namespace vkdrift
