#pragma once

#include "kernels/ops/matmul/geometry.hpp"
#include "kernels/plan/builder.hpp"

namespace vkdrift {

enum class Program : std::uint8_t {
  naive,
  tiled,
  tiled_vec4,
  prefetch,
  cooperative,
  reduce,
  vector_matrix
};

struct Tiling {
  std::size_t m = 1;
  std::size_t n = 1;
  std::size_t k = 1;
  /// The results of an invocation, or with cooperative matrices of a subgroup.
  std::size_t block_m = 1;
  std::size_t block_n = 1;

  [[nodiscard]] std::size_t blocks() const { return m / block_m * (n / block_n); }
};

struct MatmulTask {
  MatmulGeometry geometry;
  Program program;
  DType accumulator;
  std::size_t workgroup_size = 0;
  Tiling tile;
  MatrixUnit matrices;
  /// The terms that this pass covers, in slices that run side by side.
  std::size_t first_k = 0;
  std::size_t end_k = 0;
  std::size_t slice_length = 1;
  /// Whether the sums are added to totals, in place of becoming the result.
  bool is_partial = false;

  [[nodiscard]] bool prefetches() const {
    return program == Program::prefetch || program == Program::cooperative;
  }

  [[nodiscard]] std::size_t slices() const {
    return std::max<std::size_t>(ceil_div(end_k - first_k, slice_length), 1);
  }

  /// The most terms in a slice for which an invocation stays within the loop budget.
  [[nodiscard]] std::size_t longest_slice(const Limits& limits) const;
};

/// Binds a and b, then the totals if it is partial, and otherwise the result and any bias.
Kernel product_kernel(const MatmulTask& task);

/// Binds the totals, the result and any bias.
Kernel finish_kernel(const MatmulTask& task);

}  // namespace vkdrift
