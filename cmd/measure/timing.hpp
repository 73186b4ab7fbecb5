#pragma once

#include "cmd/results/row.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

/// Times each phase of an Execution that has run once.
Timing time_execution(Execution& execution, const Plan& plan);

}  // namespace vkdrift
