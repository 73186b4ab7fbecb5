#include "kernels/ops/matmul/alignment.hpp"

namespace vkdrift::matmul {
namespace {

constexpr std::size_t octet = 8;

}  // namespace

bool pays_to_align(const MatmulGeometry& geometry) {
  constexpr std::size_t least_side = 256;
  const bool is_ragged =
      geometry.k % octet != 0 || (!geometry.transpose_b && geometry.n % octet != 0);
  return is_ragged && !geometry.transpose_a && geometry.k > 0 &&
         std::min(geometry.m, geometry.n) >= least_side;
}

MatmulGeometry aligned(MatmulGeometry geometry, std::size_t tile_terms) {
  const std::size_t k = round_up(geometry.k, tile_terms);
  const std::size_t n = geometry.transpose_b ? geometry.n : round_up(geometry.n, octet);
  for (std::size_t& stride : geometry.a.batches.strides) stride = stride / geometry.k * k;
  for (std::size_t& stride : geometry.b.batches.strides)
    stride = stride / (geometry.k * geometry.n) * k * n;
  geometry.k = k;
  return geometry;
}

ViewId add_aligned(ViewId factor, std::size_t rows, std::size_t columns, PlanBuilder& plan) {
  const TensorType given = plan.type(factor);
  TensorType padded = given;
  padded.shape.rbegin()[1] = rows;
  padded.shape.back() = round_up(columns, octet);
  const ViewId copy =
      plan.scratch(std::string("aligned ").append(plan.draft().views[factor].name), padded);
  const std::size_t count = padded.count() / octet;
  plan.add("align", {reading(factor), writing(copy)},
           {{.shader = "matmul/align.comp",
             .invocations = count,
             .workgroup_size = 256,
             .arguments = {{"count", count},
                           {"rows", given.shape.rbegin()[1]},
                           {"columns", given.shape.back()},
                           {"padded_rows", rows},
                           {"octets", padded.shape.back() / octet}}}});
  return copy;
}

}  // namespace vkdrift::matmul
