#pragma once

#include "kernels/ops/conv/geometry.hpp"
#include "kernels/plan/plan.hpp"

namespace vkdrift {

// Each binds x, w, the result and any bias.

HostCall direct_conv_call(const ConvGeometry& geometry, DType arithmetic);
/// Copies patches into panels, and multiplies those.
HostCall implicit_conv_call(const ConvGeometry& geometry, DType arithmetic);
/// In f32, for one channel per filter.
HostCall depthwise_conv_call(const ConvGeometry& geometry);

}  // namespace vkdrift
