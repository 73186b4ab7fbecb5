#pragma once

#include "kernels/ops/normalise/geometry.hpp"
#include "kernels/plan/plan.hpp"

namespace vkdrift {

// Both bind x and the result, then for a norm the scale, and for layer_norm the bias.

HostCall normalise_call(Normalisation kind, const LineGeometry& geometry);
HostCall vector_normalise_call(Normalisation kind, const LineGeometry& geometry);
/// Without the maximum, with the variance in one pass, or with squares in half.
HostCall hazardous_normalise_call(Normalisation kind, const LineGeometry& geometry,
                                  DType arithmetic);

/// One line in memory. `result` may be `x`.
struct VectorLine {
  const float* x;
  float* result;
  std::size_t extent;
  /// For the norms, each as long as the line.
  const float* scale;
  const float* bias;
  /// The next line, which arrives from memory while this one is computed.
  const std::byte* upcoming;
  /// If there is one, the line goes there past the caches, and `result` is only scratch.
  float* far_result = nullptr;
};

/// Gives the same bits with vectors of any width.
void normalise_with_vectors(Normalisation kind, const VectorLine& line, float epsilon);

}  // namespace vkdrift
