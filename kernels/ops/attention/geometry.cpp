#include "kernels/ops/attention/geometry.hpp"

#include <fmt/core.h>

#include <cmath>

#include "kernels/tensor/strided_view.hpp"

namespace vkdrift {
namespace {

void check_agreement(const Shape& q, const Shape& k, const Shape& v) {
  if (k[0] != q[0] || k[3] != q[3])
    throw InvalidProblem(
        "inputs.k", fmt::format("its shape is {}; with q's {} it must be [{}, kv_heads, keys, {}]",
                                format_shape(k), format_shape(q), q[0], q[3]));
  if (k[1] == 0 || q[1] % k[1] != 0)
    throw InvalidProblem(
        "inputs.k", fmt::format("its {} heads must divide q's {}, which share them", k[1], q[1]));
  if (!std::equal(k.begin(), k.end() - 1, v.begin()))
    throw InvalidProblem("inputs.v",
                         fmt::format("its shape is {}; with k's {} it must be [{}, {}, {}, v_dim]",
                                     format_shape(v), format_shape(k), k[0], k[1], k[2]));
  if (q[3] == 0) throw InvalidProblem("inputs.q", "its last axis is empty; make dim at least 1");
}

}  // namespace

AttentionGeometry::AttentionGeometry(const Problem& problem) {
  const Shape& q = four_axes_of(problem, "q", "[batch, heads, queries, dim]");
  const Shape& k = four_axes_of(problem, "k", "[batch, kv_heads, keys, dim]");
  const Shape& v = four_axes_of(problem, "v", "[batch, kv_heads, keys, v_dim]");
  check_agreement(q, k, v);
  std::tie(heads, queries, keys, dim, v_dim) = std::tuple(q[1], q[2], k[2], q[3], v[3]);
  groups = k[0] * k[1];
  group_rows = heads / k[1] * queries;
  output = {DType::f32, {q[0], heads, queries, v_dim}};

  scale = problem.real("scale", 1 / std::sqrt(static_cast<double>(dim)));
  if (scale != 0 && !(std::abs(scale) >= 1e-30 && std::abs(scale) <= 1e30))
    throw InvalidProblem("attrs.scale", "it must be 0, or from 1e-30 to 1e30 in size");
  const auto causal = static_cast<Causal>(problem.integer("causal"));
  ahead = causal == Causal::top_left ? 1 : keys + 1;
  behind = causal == Causal::bottom_right ? queries : 0;

  const auto mask = problem.inputs.find("mask");
  if (mask == problem.inputs.end()) return;
  const Shape scores{q[0], heads, queries, keys};
  if (is_integer(mask->second.dtype))
    throw InvalidProblem("inputs.mask", "make it bool, which keeps where true, or a float to add");
  if (broadcast(mask->second.shape, scores) != scores)
    throw InvalidProblem(
        "inputs.mask",
        fmt::format("shape {} does not broadcast to the scores' {}; use [{}, {}], say",
                    format_shape(mask->second.shape), format_shape(scores), queries, keys));
  has_mask = true;
  mask_keeps = mask->second.dtype == DType::boolean;
  mask_strides = broadcast_strides(mask->second.shape, scores);
}

}  // namespace vkdrift
