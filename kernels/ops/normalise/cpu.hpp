#pragma once

#include "kernels/ops/normalise/geometry.hpp"
#include "kernels/plan/plan.hpp"

namespace vkdrift {

// Both bind x and the result, and for layer_norm then the scale and the bias.

HostCall normalise_call(Normalisation kind, const LineGeometry& geometry);
HostCall vector_normalise_call(Normalisation kind, const LineGeometry& geometry);
/// Without the maximum, or with the variance in one pass.
HostCall hazardous_normalise_call(Normalisation kind, const LineGeometry& geometry,
                                  DType arithmetic);

}  // namespace vkdrift
