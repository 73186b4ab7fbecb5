#pragma once

#include <cstddef>

#include "kernels/ops/rope/geometry.hpp"

namespace vkdrift {

/// Consecutive rows of one head.
struct RopeRows {
  const float* x;
  float* results;
  std::size_t rows;
  /// [rows, pairs], or with each value twice where pairs are interleaved.
  const float* cosines;
  const float* sines;
  /// The next head's rows, which arrive from memory meanwhile.
  const std::byte* upcoming;
  /// Whether to write past the caches. The results must then start a cache line.
  bool streams;
};

void turn_rows(const RopeGeometry& geometry, const RopeRows& rows);

}  // namespace vkdrift
