#pragma once

#include <cstddef>

#include "kernels/plan/builder.hpp"

// Each kernel binds the terms and their sums.

namespace vkdrift {

/// One stage of a sum: [outputs / inner, extent, inner] becomes [outputs / inner, windows, inner].
struct Stage {
  DType arithmetic = DType::f32;
  std::size_t outputs = 1;
  std::size_t extent = 1;
  std::size_t inner = 1;
  std::size_t window = 1;  ///< the last one may be shorter
  float term_scale = 1;
  float result_scale = 1;  ///< only the tuned kernels apply it
  std::size_t workgroup_size = 1;

  [[nodiscard]] std::size_t windows() const { return ceil_div(extent, window); }
  [[nodiscard]] std::size_t results() const { return outputs * windows(); }
};

/// A serial sum of each window, wholly in the arithmetic format and the same on every device.
Kernel windows_kernel(const Stage& stage);

/// The tuned kernel for short windows and for an `inner` above 1.
Kernel columns_kernel(const Stage& stage);

/// The tuned kernel for long windows and an `inner` of 1.
Kernel subgroup_rows_kernel(const Stage& stage);

}  // namespace vkdrift
