#include "kernels/ops/matmul/kernels.hpp"

#include <fmt/core.h>

#include "kernels/ops/layout/kernels.hpp"

namespace vkdrift {
namespace {

enum class Accumulator : std::uint8_t { automatic, f32, f16 };

constexpr std::array<std::string_view, 3> accumulator_names{"auto", "f32", "f16"};
constexpr Parameter accumulator{
    .name = "accumulator",
    .summary = "the format of float products and sums; auto is the precision's",
    .choices = accumulator_names,
    .on_cpu = true,
    .is_tuned = false};
constexpr Parameter constants = constants_parameter(ConstantForm::literal);

constexpr Parameter tile_parameter(std::string_view name, std::string_view summary,
                                   std::int64_t fallback) {
  return {.name = name, .summary = summary, .fallback = fallback, .low = 4, .high = 1024};
}

constexpr Parameter tile_m = tile_parameter("tile_m", "a workgroup's rows", 32);
constexpr Parameter tile_n = tile_parameter("tile_n", "a workgroup's columns", 32);
constexpr Parameter tile_k = tile_parameter("tile_k", "terms in shared memory at once", 32);
constexpr Parameter row_tile_k = tile_parameter(tile_k.name, tile_k.summary, 128);
constexpr Parameter block{.name = "block",
                          .summary = "an invocation's rows and columns, in fours",
                          .fallback = 4,
                          .low = 4,
                          .high = 8};
// Larger blocks are faster on large matrices, but take lavapipe seconds to compile.
constexpr Parameter medium_tile_m = tile_parameter(tile_m.name, tile_m.summary, 64);
constexpr Parameter medium_tile_n = tile_parameter(tile_n.name, tile_n.summary, 64);
constexpr Parameter short_tile_k = tile_parameter(tile_k.name, tile_k.summary, 8);
constexpr Parameter block_m{"block_m", "an invocation's rows, in fours", 4, 4, 16};
constexpr Parameter block_n{"block_n", "an invocation's columns, in fours", 8, 4, 16};
constexpr Parameter large_tile_m = tile_parameter(tile_m.name, tile_m.summary, 128);
constexpr Parameter large_tile_n = tile_parameter(tile_n.name, tile_n.summary, 128);
constexpr Parameter matrices_m{"matrices_m", "a subgroup's matrices down", 4, 1, 8};
constexpr Parameter matrices_n{"matrices_n", "a subgroup's matrices across", 4, 1, 8};
constexpr Parameter slice_length{.name = "slice_length",
                                 .summary = "terms per workgroup",
                                 .fallback = 128,
                                 .low = 4,
                                 .high = 1 << 20};

using Mapped = std::variant<Mapping, Declined>;
using Mapper = Mapped (*)(const PlanRequest&, const MatmulGeometry&);

/// The iterations that a loop's entry and exit count as.
constexpr std::size_t exit_tests = 4;

std::size_t workgroup_size_of(const PlanRequest& request) {
  return request.param(workgroup_size_parameter(0));
}

Mapped without_tiles(Mapping mapping, const PlanRequest& request, const MatmulGeometry& geometry) {
  // A workgroup per element costs its invocations, however short the sum.
  const std::size_t least_steps = mapping.on_cpu == Summation::lanes ? mapping.workgroup_size : 0;
  if (geometry.outputs() * std::max(geometry.k, least_steps) <= request.limits.work_budget)
    return mapping;
  return Declined{
      fmt::format("too slow: {} sums of {} terms without tiles", geometry.outputs(), geometry.k)};
}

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
    if (!geometry.transpose_b && geometry.n % tiling.lanes == 0) mapping.defines["B_VECTORS"] = "1";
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

template <std::size_t Lanes>
Mapped square_blocks(const PlanRequest& request, const MatmulGeometry& geometry) {
  const std::size_t side = request.param(block);
  return in_tiles({.block_m = side, .block_n = side, .lanes = Lanes, .defines = {{"BLOCK", side}}},
                  request, geometry);
}

Mapped prefetched_blocks(const PlanRequest& request, const MatmulGeometry& geometry) {
  const auto [m, n] = std::array{request.param(block_m), request.param(block_n)};
  return in_tiles(
      {.block_m = m, .block_n = n, .prefetches = true, .defines = {{"BLOCK_M", m}, {"BLOCK_N", n}}},
      request, geometry);
}

Mapped matrix_blocks(const PlanRequest& request, const MatmulGeometry& geometry) {
  if (request.limits.backend == BackendKind::cpu) return Declined{"the CPU has no matrix unit"};
  for (const char* name : {"a", "b"}) {
    if (request.stored(request.problem.inputs.at(name)).dtype != DType::f16)
      return Declined{
          "a and b must be floats in half storage; choose the precision f16-storage or f16"};
  }
  const MatrixUnit& unit = request.limits.matrices;
  const std::size_t m = unit.side * request.param(matrices_m);
  const std::size_t n = unit.side * request.param(matrices_n);
  return in_tiles({.block_m = m,
                   .block_n = n,
                   .unit = unit.side,
                   .invocations_per_block = unit.subgroup_size,
                   .lanes = 8,
                   .prefetches = true,
                   .defines = {{"BLOCK_M", m},
                               {"BLOCK_N", n},
                               {"SIDE", unit.side},
                               {"SUBGROUP_SIZE", unit.subgroup_size}}},
                  request, geometry);
}

/// Matrix units sum in f32, and have no such parameter.
DType accumulator_of(const PlanRequest& request) {
  if (!request.has(accumulator)) return DType::f32;
  const DType automatic = matmul_arithmetic(request.problem, request.precision);
  const auto chosen = request.choice<Accumulator>(accumulator);
  if (!is_float(automatic) || chosen == Accumulator::automatic) return automatic;
  return chosen == Accumulator::f32 ? DType::f32 : DType::f16;
}

/// A sum that is longer than a slice is added up in totals: by one pass with all slices side by
/// side if the variant has a slice_length, and otherwise by a pass per slice, which keeps their
/// order.
PlanResult matmul_plan(std::string_view shader, Mapper mapper, const PlanRequest& request) {
  const MatmulGeometry geometry(request.problem);
  const Mapped mapped = mapper(request, geometry);
  if (const auto* declined = std::get_if<Declined>(&mapped)) return *declined;
  MatmulTask task{geometry, shader, std::get<Mapping>(mapped), accumulator_of(request)};
  const bool splits = request.has(slice_length);
  const std::size_t k = task.geometry.k;
  // The processor has no loop budget, but a long serial sum drifts there too.
  task.slice_length =
      request.limits.backend == BackendKind::cpu ? loop_budget : task.mapping.longest_slice;
  if (splits)
    task.slice_length = std::min(task.slice_length, round_up(request.param(slice_length), 4));
  task.end_k = k;
  task.is_partial = splits || k > task.slice_length;

  PlanBuilder plan(request.limits, request.has(constants) ? request.choice<ConstantForm>(constants)
                                                          : ConstantForm::literal);
  const Binding a = reading(request.add_input(plan, "a"));
  const Binding b = reading(request.add_input(plan, "b"));
  const auto with_result = [&](std::vector<Binding> bindings) {
    bindings.push_back(writing(request.add_output(plan)));
    if (task.geometry.has_bias) bindings.push_back(reading(request.add_input(plan, "bias")));
    return bindings;
  };
  if (!task.is_partial) {
    plan.add("multiply", with_result({a, b}), product_kernel(task));
    return plan.finish();
  }
  const ViewId totals =
      plan.scratch("totals", {carrier_of(task.accumulator), request.problem.output().shape});
  plan.zero("zero", totals);
  for (; task.first_k < k; task.first_k = task.end_k) {
    task.end_k = splits ? k : std::min(task.first_k + task.slice_length, k);
    plan.add("multiply", {a, b, updating(totals)}, product_kernel(task));
  }
  plan.add("finish", with_result({reading(totals)}), finish_kernel(task));
  return plan.finish();
}

Variant variant_of(std::string_view name, std::string_view summary, std::string_view shader,
                   Mapper mapper, const std::vector<Parameter>& parameters) {
  return {
      .name = name,
      .summary = summary,
      .parameters = parameters,
      .build = std::bind_front(matmul_plan, shader, mapper),
      .is_order_dependent = std::ranges::count(parameters, slice_length.name, &Parameter::name) > 0,
      .is_special = mapper == matrix_blocks};
}

}  // namespace

std::vector<Variant> matmul_variants() {
  return {
      variant_of("naive", "one invocation per element", "matmul/naive.comp", invocation_per_element,
                 {workgroup_size_parameter(64), accumulator, constants}),
      variant_of("tiled", "tiles in shared memory, with scalar loads", "matmul/tiled.comp",
                 square_blocks<1>, {tile_m, tile_n, tile_k, block, accumulator, constants}),
      variant_of("tiled-vec4", "the same with vector loads; on the CPU blocked and vectorised",
                 "matmul/tiled.comp", square_blocks<4>,
                 {tile_m, tile_n, tile_k, block, accumulator, constants}),
      // The next two keep arrays in registers, which need sizes that the compiler knows.
      variant_of("prefetch", "tiles that are loaded while the last ones are multiplied",
                 "matmul/prefetch.comp", prefetched_blocks,
                 {medium_tile_m, medium_tile_n, short_tile_k, block_m, block_n, accumulator}),
      variant_of("cooperative", "tuned: halves on the device's matrix units; runs only when named",
                 "matmul/cooperative.comp", matrix_blocks,
                 {large_tile_m, large_tile_n, tile_k, matrices_m, matrices_n}),
      variant_of("reduce", "one workgroup per element, for few long sums", "matmul/reduce.comp",
                 workgroup_per_element, {workgroup_size_parameter(128), accumulator, constants}),
      variant_of("vector-matrix", "shares a row of a, one column per invocation",
                 "matmul/vector_matrix.comp", workgroup_per_row,
                 {workgroup_size_parameter(32), row_tile_k, accumulator, constants}),
      variant_of("split-k", "tiled slices of each sum side by side, added atomically",
                 "matmul/tiled.comp", square_blocks<4>,
                 {tile_m, tile_n, tile_k, block, slice_length, accumulator, constants}),
      packed_matmul_variant()};
}

}  // namespace vkdrift
