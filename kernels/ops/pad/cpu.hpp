#pragma once

#include "kernels/ops/pad/geometry.hpp"
#include "kernels/plan/plan.hpp"

namespace vkdrift {

HostCall unpacked_pad_call(const PadGeometry& geometry, DType arithmetic);
HostCall packed_pad_call(const PadGeometry& geometry, DType arithmetic);

/// Copies the middle of each row whole, where it has one source.
HostCall rows_pad_call(const PadGeometry& geometry, DType arithmetic);

}  // namespace vkdrift
