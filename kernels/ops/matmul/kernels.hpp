#pragma once

#include <vector>
#include "kernels/ops/matmul/geometry.hpp"
#include "kernels/ops/variant.hpp"
#include "kernels/plan/builder.hpp"

namespace vkdrift {

/// How the CPU sums: an element at a time, serially or in a workgroup's lanes; along several rows
/// of a transposed b; or in panels.
enum class Summation : std::uint8_t { serial, lanes, rows, panels, vector_panels };

/// How a variant spreads a product over invocations.
struct Mapping {
  std::size_t tile_m = 1;
  std::size_t tile_n = 1;
  std::size_t workgroup_size = 0;
  std::size_t invocations_per_tile = workgroup_size;
  /// The most terms in a slice for which an invocation stays within the loop budget.
  std::size_t longest_slice = loop_budget;
  Defines defines;
  std::map<std::string, std::size_t> array_sizes;
  Summation on_cpu = Summation::vector_panels;
};

struct MatmulTask {
  MatmulGeometry geometry;
  std::string_view shader;
  Mapping mapping;
  DType accumulator;
  /// The terms that this pass covers, in slices that run side by side.
  std::size_t first_k = 0;
  std::size_t end_k = 0;
  std::size_t slice_length = 1;
  /// Whether the sums are added to totals, in place of becoming the result.
  bool is_partial = false;
  /// As integer_dot.hpp lays it out.
  bool has_integer_a = false;
  /// For all its shaders, where they serve another op.
  Defines defines;
  /// Whether the CPU's kernel can read the same bindings.
  bool has_twin = true;

  [[nodiscard]] std::size_t slices() const {
    return std::max<std::size_t>(ceil_div(end_k - first_k, slice_length), 1);
  }
};

/// For shaders/matmul/clip.glsl, and for a bias.
Defines epilogue_defines(Activation activation, bool has_bias);

/// Binds a and b, then the totals if it is partial, and otherwise the result and any bias.
Kernel product_kernel(const MatmulTask& task);

/// Binds the totals, the result and any bias.
Kernel finish_kernel(const MatmulTask& task);

HostCall product_call(const MatmulTask& task);
HostCall finish_call(const MatmulTask& task);

/// The hazard that trusts the padding of its packed operands.
Variant packed_matmul_variant();

std::vector<Variant> matmul_variants();

}  // namespace vkdrift
