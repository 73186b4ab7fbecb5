#pragma once

#include <algorithm>
#include <vector>
#include "kernels/ops/reduce/reduction.hpp"
#include "kernels/ops/variant.hpp"
#include "kernels/plan/builder.hpp"

namespace vkdrift {

// Each kernel binds the terms and the results. Fold::position then binds its keys, unless the
// stage is the last, and the earlier stage's results, unless it is the first.

/// One stage: [outputs / inner, extent, inner] becomes [outputs / inner, windows, inner].
struct Stage {
  Fold fold = Fold::sum;
  bool smallest = false;
  bool is_first = true;
  DType arithmetic = DType::f32;
  std::size_t outputs = 1;
  std::size_t extent = 1;
  std::size_t inner = 1;
  std::size_t window = 1;  ///< the last one may be shorter
  float term_scale = 1;
  float result_scale = 1;  ///< only the tuned kernels apply it
  std::size_t workgroup_size = 1;
  std::size_t widest_strip = 32;  ///< a cache line

  [[nodiscard]] std::size_t windows() const { return ceil_div(extent, window); }
  [[nodiscard]] std::size_t results() const { return outputs * windows(); }
  [[nodiscard]] bool is_last() const { return windows() == 1; }

  /// The columns that a workgroup of strips_kernel takes.
  [[nodiscard]] std::size_t strip() const {
    return std::min({inner, workgroup_size, widest_strip});
  }
  /// The invocations that share one of those columns.
  [[nodiscard]] std::size_t sharers() const { return workgroup_size / strip(); }

  /// A compensated sum hands on each window's sum and its error.
  [[nodiscard]] std::size_t next_extent() const {
    return fold == Fold::compensated_sum ? 2 * windows() : windows();
  }
};

/// Folds each window serially, wholly in the arithmetic format and the same on every device.
/// For an `inner` of 1.
Kernel staged_kernel(const Stage& stage);

/// The tuned kernel for short windows: one invocation each.
Kernel columns_kernel(const Stage& stage);

/// The tuned kernel for long windows and an `inner` above 1.
Kernel strips_kernel(const Stage& stage);

/// How the invocations of a workgroup join their results.
enum class Meeting : std::uint8_t { tree, subgroups };

/// The tuned kernel for long windows and an `inner` of 1.
Kernel rows_kernel(const Stage& stage, Meeting meeting);

/// For an `inner` of 1.
HostCall staged_call(const Stage& stage);

HostCall vector_call(const Stage& stage);

std::vector<Variant> reduce_variants(const Reduction& reduction);

}  // namespace vkdrift
