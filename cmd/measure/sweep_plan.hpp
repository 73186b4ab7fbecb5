#pragma once

#include <cstddef>
#include "kernels/plan/limits.hpp"
#include "kernels/plan/plan.hpp"

namespace vkdrift {

/// Reads a buffer of `bytes` on all cores, with `steps` of integer arithmetic for each 32 of them.
/// It needs no input, and shares no code with the kernels that it is a yardstick for.
Plan sweep_plan(std::size_t bytes, std::size_t steps, const Limits& limits);

}  // namespace vkdrift
