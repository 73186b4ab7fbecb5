#include "kernels/ops/matmul/mappings.hpp"

#include <fmt/core.h>

#include <bit>

namespace vkdrift::matmul {
namespace {

/// The iterations that a loop's entry and exit count as.
constexpr std::size_t exit_tests = 4;

std::size_t workgroup_size_of(const PlanRequest& request) {
  return request.param(workgroup_size_parameter(0));
}

Mapped without_tiles(Mapping mapping, const PlanRequest& request, const MatmulGeometry& geometry) {
  // A workgroup per element costs its invocations, however short the sum.
  const std::size_t least_steps =
      mapping.on_cpu == Summation::lanes || mapping.on_cpu == Summation::rows
          ? mapping.workgroup_size / mapping.tile_n
          : 0;
  if (geometry.outputs() * std::max(geometry.k, least_steps) <= request.limits.work_budget)
    return mapping;
  return Declined{
      fmt::format("too slow: {} sums of {} terms without tiles", geometry.outputs(), geometry.k)};
}

/// A workgroup's tile, in blocks. Each is the work of an invocation, or of a subgroup.
struct Tiling {
  std::size_t block_m;
  std::size_t block_n;
  std::size_t unit = 4;  ///< of a block's sides and of tile_k
  std::size_t invocations_per_block = 1;
  std::size_t lanes = 4;  ///< of a load
  bool prefetches = false;
  std::map<std::string, std::size_t> defines;
};

Mapped in_tiles(const Tiling& tiling, const PlanRequest& request, const MatmulGeometry& geometry) {
  const auto [m, n, k] =
      std::array{request.param(tile_m), request.param(tile_n), request.param(tile_k)};
  if (tiling.block_m % tiling.unit != 0 || tiling.block_n % tiling.unit != 0 ||
      k % tiling.unit != 0 || m % tiling.block_m != 0 || n % tiling.block_n != 0) {
    return Declined{
        fmt::format("the block's sides and tile_k must be multiples of {}, and tile_m and tile_n "
                    "of those sides",
                    tiling.unit)};
  }
  Mapping mapping{
      .tile_m = m,
      .tile_n = n,
      .workgroup_size = m / tiling.block_m * (n / tiling.block_n) * tiling.invocations_per_block,
      .longest_slice = round_up(loop_budget, k),
      .array_sizes = {{"tile_m", m}, {"tile_n", n}, {"tile_k", k}}};
  for (const auto& [name, size] : tiling.defines) mapping.defines[name] = fmt::format("{}u", size);
  if (tiling.lanes == 1) {
    mapping.on_cpu = Summation::panels;
  } else {
    if (!geometry.transpose_a && geometry.k % tiling.lanes == 0) mapping.defines["A_VECTORS"] = "1";
    const bool by_columns = geometry.transpose_b && tiling.prefetches;
    if (by_columns ? geometry.k % tiling.lanes == 0
                   : !geometry.transpose_b && geometry.n % tiling.lanes == 0)
      mapping.defines["B_VECTORS"] = "1";
  }
  if (tiling.prefetches) {
    if (geometry.transpose_b) mapping.defines["B_BY_COLUMNS"] = "1";
    if (geometry.k % k == 0) mapping.defines["WHOLE_TILES"] = "1";
    if (geometry.n % 4 == 0) mapping.defines["RESULT_VECTORS"] = "1";
  }
  if (tiling.prefetches && !request.limits.cuts_loops_short) return mapping;
  // As if the driver unrolled nothing.
  const std::size_t loads = ceil_div((m + n) * k / 4, mapping.workgroup_size) + 1;
  const std::size_t per_step =
      tiling.block_m * tiling.block_n / 4 + (tiling.block_m + tiling.block_n) / 2 + exit_tests;
  const std::size_t per_tile =
      tiling.prefetches ? k * per_step + 8 * loads : k / 4 * per_step + loads;
  mapping.longest_slice = k * std::max<std::size_t>(loop_budget / (per_tile + exit_tests), 1);
  return mapping;
}

Mapped square_blocks(std::size_t lanes, const PlanRequest& request,
                     const MatmulGeometry& geometry) {
  const std::size_t side = request.param(block);
  return in_tiles({.block_m = side, .block_n = side, .lanes = lanes, .defines = {{"BLOCK", side}}},
                  request, geometry);
}

}  // namespace

Mapped invocation_per_element(const PlanRequest& request, const MatmulGeometry& geometry) {
  return without_tiles({.workgroup_size = workgroup_size_of(request),
                        .invocations_per_tile = 1,
                        .on_cpu = Summation::serial},
                       request, geometry);
}

Mapped workgroup_per_element(const PlanRequest& request, const MatmulGeometry& geometry) {
  const std::size_t size = workgroup_size_of(request);
  return without_tiles(
      {.workgroup_size = size, .longest_slice = loop_budget * size, .on_cpu = Summation::lanes},
      request, geometry);
}

Mapped workgroup_per_row(const PlanRequest& request, const MatmulGeometry& geometry) {
  const std::size_t size = workgroup_size_of(request);
  const std::size_t k = request.param(tile_k);
  return without_tiles({.tile_n = size,
                        .workgroup_size = size,
                        .longest_slice = k * (loop_budget / (k + ceil_div(k, size) + exit_tests)),
                        .array_sizes = {{"tile_k", k}}},
                       request, geometry);
}

Mapped workgroup_per_columns(const PlanRequest& request, const MatmulGeometry& geometry) {
  if (!geometry.transpose_b || !is_float(geometry.output.dtype))
    return Declined{"it walks along the rows of b, and needs floats and transpose_b"};
  const std::size_t size = workgroup_size_of(request);
  const std::size_t count = request.param(columns);
  const DType weights = request.problem.inputs.at("b").dtype;
  const std::size_t terms = request.param(part);
  if (!std::has_single_bit(terms) || (weights == DType::q4_0 && terms < 8))
    return Declined{"part must be 8, 16 or 32, or 4 unless b is q4_0"};
  const std::size_t steps = loop_budget / ((count + 1) * (terms + exit_tests)) / 8 * 8;
  Mapping mapping{
      .tile_n = count,
      .workgroup_size = size,
      .longest_slice = size * terms * steps,
      .defines = {{"COLUMNS", fmt::format("{}u", count)}, {"QUADS", fmt::format("{}u", terms / 4)}},
      .on_cpu = Summation::rows};
  if (is_quantised(weights)) mapping.defines["CODE_BITS"] = weights == DType::q4_0 ? "4" : "8";
  if (geometry.k % 4 == 0) {
    mapping.defines["B_VECTORS"] = "1";
    if (!geometry.transpose_a) mapping.defines["A_VECTORS"] = "1";
  }
  return without_tiles(mapping, request, geometry);
}

Mapped scalar_blocks(const PlanRequest& request, const MatmulGeometry& geometry) {
  return square_blocks(1, request, geometry);
}

Mapped vector_blocks(const PlanRequest& request, const MatmulGeometry& geometry) {
  return square_blocks(4, request, geometry);
}

Mapped prefetched_blocks(const PlanRequest& request, const MatmulGeometry& geometry) {
  const auto [m, n] = std::array{request.param(block_m), request.param(block_n)};
  return in_tiles(
      {.block_m = m, .block_n = n, .prefetches = true, .defines = {{"BLOCK_M", m}, {"BLOCK_N", n}}},
      request, geometry);
}

Mapped matrix_blocks(const PlanRequest& request, const MatmulGeometry& geometry) {
  if (request.limits.backend == BackendKind::cpu) return Declined{"the CPU has no matrix unit"};
  for (const auto& [name, type] : request.problem.inputs) {
    const DType stored = is_quantised(type.dtype) && name == "b" ? DType::f32 : type.dtype;
    if (name != "bias" && request.precision.stored(stored) != DType::f16)
      return Declined{
          "both factors must be floats in half storage; choose the precision f16-storage or f16"};
  }
  const MatrixUnit& unit = request.limits.matrices;
  const std::size_t m = unit.side * request.param(matrices_m);
  const std::size_t n = unit.side * request.param(matrices_n);
  Tiling tiling{.block_m = m,
                .block_n = n,
                .unit = unit.side,
                .invocations_per_block = unit.subgroup_size,
                .lanes = 8,
                .prefetches = true,
                .defines = {{"BLOCK_M", m},
                            {"BLOCK_N", n},
                            {"SIDE", unit.side},
                            {"SUBGROUP_SIZE", unit.subgroup_size}}};
  const auto b = request.problem.inputs.find("b");
  if (b != request.problem.inputs.end() && is_quantised(b->second.dtype))
    tiling.defines["B_QUANTISED"] = 1;
  return in_tiles(tiling, request, geometry);
}

}  // namespace vkdrift::matmul
