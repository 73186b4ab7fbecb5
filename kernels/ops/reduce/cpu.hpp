#pragma once

#include "kernels/ops/reduce/kernels.hpp"

namespace vkdrift {

/// For an `inner` of 1.
HostCall staged_call(const Stage& stage);

HostCall vector_call(const Stage& stage);

}  // namespace vkdrift
