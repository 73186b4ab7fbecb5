#include "kernels/ops/matmul/variants.hpp"

#include <fmt/core.h>

#include "kernels/ops/layout/kernels.hpp"
#include "kernels/ops/matmul/kernels.hpp"
#include "kernels/ops/matmul/packed.hpp"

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

Tiling tiling_of(const PlanRequest& request, const Parameter& rows, const Parameter& columns,
                 std::size_t unit = 1) {
  return {request.param(tile_m), request.param(tile_n), request.param(tile_k),
          unit * request.param(rows), unit * request.param(columns)};
}

MatmulTask task_of(Program program, const PlanRequest& request) {
  MatmulTask task{.geometry = MatmulGeometry(request.problem),
                  .program = program,
                  .accumulator = matmul_arithmetic(request.problem, request.precision)};
  if (program == Program::cooperative) {
    task.accumulator = DType::f32;
    task.matrices = request.limits.matrices;
    task.tile = tiling_of(request, matrices_m, matrices_n, task.matrices.side);
    task.workgroup_size = task.tile.blocks() * task.matrices.subgroup_size;
    return task;
  }
  const auto chosen = request.choice<Accumulator>(accumulator);
  if (is_float(task.accumulator) && chosen != Accumulator::automatic) {
    task.accumulator = chosen == Accumulator::f32 ? DType::f32 : DType::f16;
  }
  if (program == Program::tiled || program == Program::tiled_vec4 || program == Program::prefetch) {
    task.tile =
        task.prefetches() ? tiling_of(request, block_m, block_n) : tiling_of(request, block, block);
    task.workgroup_size = task.tile.blocks();
  } else {
    task.workgroup_size = request.param(workgroup_size_parameter(0));
    if (program == Program::vector_matrix) task.tile.k = request.param(tile_k);
  }
  return task;
}

std::optional<Declined> why_not_cooperative(const PlanRequest& request) {
  if (request.limits.backend == BackendKind::cpu) return Declined{"the CPU has no matrix unit"};
  const auto is_half = [&](const char* name) {
    return request.stored(request.problem.inputs.at(name)).dtype == DType::f16;
  };
  if (is_half("a") && is_half("b")) return std::nullopt;
  return Declined{
      "a and b must be floats in half storage; choose the precision f16-storage or f16"};
}

std::optional<Declined> why_not(const MatmulTask& task, const PlanRequest& request) {
  const Limits& limits = request.limits;
  const Tiling& tile = task.tile;
  const bool cooperates = task.program == Program::cooperative;
  if (auto declined = cooperates ? why_not_cooperative(request) : std::nullopt) return declined;
  const std::size_t unit = cooperates ? task.matrices.side : 4;
  const bool has_tiles = tile.block_m > 1;
  if (has_tiles && (tile.block_m % unit != 0 || tile.block_n % unit != 0 || tile.k % unit != 0 ||
                    tile.m % tile.block_m != 0 || tile.n % tile.block_n != 0)) {
    return Declined{
        fmt::format("the block's sides and tile_k must be multiples of {}, and tile_m and tile_n "
                    "of those sides",
                    unit)};
  }
  // A workgroup per element costs its invocations, however short the sum.
  const MatmulGeometry& geometry = task.geometry;
  const std::size_t steps =
      task.program == Program::reduce ? std::max(geometry.k, task.workgroup_size) : geometry.k;
  if (!has_tiles && geometry.outputs() * steps > limits.work_budget) {
    return Declined{
        fmt::format("too slow: {} sums of {} terms without tiles", geometry.outputs(), geometry.k)};
  }
  return std::nullopt;
}

/// A sum that is longer than a slice is added up in totals: by one pass with all slices side by
/// side if `splits`, and otherwise by a pass per slice, which keeps their order.
PlanResult matmul_plan(Program program, bool splits, const PlanRequest& request) {
  MatmulTask task = task_of(program, request);
  if (auto declined = why_not(task, request)) return *std::move(declined);
  const std::size_t k = task.geometry.k;
  // The processor has no loop budget, but a long serial sum drifts there too.
  task.slice_length =
      request.limits.backend == BackendKind::cpu ? loop_budget : task.longest_slice(request.limits);
  if (splits)
    task.slice_length = std::min(task.slice_length, round_up(request.param(slice_length), 4));
  task.end_k = k;
  task.is_partial = splits || k > task.slice_length;

  PlanBuilder plan(request.limits, task.prefetches() ? ConstantForm::literal
                                                     : request.choice<ConstantForm>(constants));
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
      plan.scratch("totals", {carrier_of(task.accumulator), request.problem.output.shape});
  plan.zero("zero", totals);
  for (; task.first_k < k; task.first_k = task.end_k) {
    task.end_k = splits ? k : std::min(task.first_k + task.slice_length, k);
    plan.add("multiply", {a, b, updating(totals)}, product_kernel(task));
  }
  plan.add("finish", with_result({reading(totals)}), finish_kernel(task));
  return plan.finish();
}

Variant variant_of(std::string_view name, std::string_view summary, Program program,
                   std::vector<Parameter> parameters) {
  const bool splits = parameters.back().name == slice_length.name;
  if (program != Program::cooperative) parameters.push_back(accumulator);
  // Arrays in registers need sizes that the compiler knows.
  if (program != Program::cooperative && program != Program::prefetch)
    parameters.push_back(constants);
  return {.name = name,
          .summary = summary,
          .parameters = std::move(parameters),
          .build = std::bind_front(matmul_plan, program, splits),
          .is_order_dependent = splits,
          .is_special = program == Program::cooperative};
}

}  // namespace

std::vector<Variant> matmul_variants() {
  return {
      variant_of("naive", "one invocation per element", Program::naive,
                 {workgroup_size_parameter(64)}),
      variant_of("tiled", "tiles in shared memory, with scalar loads", Program::tiled,
                 {tile_m, tile_n, tile_k, block}),
      variant_of("tiled-vec4", "the same with vector loads; on the CPU blocked and vectorised",
                 Program::tiled_vec4, {tile_m, tile_n, tile_k, block}),
      variant_of("prefetch", "tiles that are loaded while the last ones are multiplied",
                 Program::prefetch, {medium_tile_m, medium_tile_n, short_tile_k, block_m, block_n}),
      variant_of("cooperative", "tuned: halves on the device's matrix units; runs only when named",
                 Program::cooperative,
                 {large_tile_m, large_tile_n, tile_k, matrices_m, matrices_n}),
      variant_of("reduce", "one workgroup per element, for few long sums", Program::reduce,
                 {workgroup_size_parameter(128)}),
      variant_of("vector-matrix", "shares a row of a, one column per invocation",
                 Program::vector_matrix, {workgroup_size_parameter(32), row_tile_k}),
      variant_of("split-k", "tiled slices of each sum side by side, added atomically",
                 Program::tiled_vec4, {tile_m, tile_n, tile_k, block, slice_length}),
      packed_matmul_variant()};
}

}  // namespace vkdrift
