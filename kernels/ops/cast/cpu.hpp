#pragma once

#include "kernels/plan/plan.hpp"

namespace vkdrift {

/// Binds x and the result, whose format is `to`. `truncates` rounds floats toward zero.
HostCall cast_call(DType to, bool truncates);

/// Whether a cast to this format gives its largest value for all beyond.
inline bool saturates(DType to) { return !is_float(to) || size_of(to) == 1; }

}  // namespace vkdrift
