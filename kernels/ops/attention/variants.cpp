#include "kernels/ops/attention/variants.hpp"

#include <fmt/core.h>

#include <numeric>

#include "kernels/ops/attention/cpu.hpp"

namespace vkdrift {
namespace {

constexpr Parameter workgroup_size = workgroup_size_parameter(128);
constexpr Parameter tile_rows{"rows", "a workgroup's queries, over the heads that share keys", 4, 1,
                              16};
constexpr Parameter key_lanes{"key_lanes", "invocations that share a key", 2, 1, 8};
constexpr Parameter workgroups{"workgroups", "the keys are split until there are about so many",
                               256, 1, 65536};
constexpr Parameter subgroups{"subgroups", "of a workgroup", 8, 1, 16};
constexpr Parameter matrices_down{"matrices_m", "a subgroup's matrices of queries", 1, 1, 4};
constexpr Parameter matrices_across{"matrices_n", "matrices of keys in shared memory at once", 4, 1,
                                    8};

std::string literal(std::size_t count) { return fmt::format("{}u", count); }

/// What shaders/attention/shapes.glsl needs.
Launch launch_of(std::string shader, const AttentionGeometry& geometry, std::size_t invocations,
                 std::size_t size, KeySlices slices = {}) {
  Launch launch{.shader = std::move(shader),
                .invocations = invocations,
                .workgroup_size = size,
                .defines = {{"GIVEN_DIM", std::to_string(geometry.dim)},
                            {"GIVEN_V_DIM", std::to_string(geometry.v_dim)}},
                .arguments = {{"groups", geometry.groups},
                              {"group_rows", geometry.group_rows},
                              {"heads", geometry.heads},
                              {"queries", geometry.queries},
                              {"keys", geometry.keys},
                              {"ahead", geometry.ahead},
                              {"behind", geometry.behind},
                              {"slices", slices.count},
                              {"slice_length", slices.length},
                              {"scale", static_cast<float>(geometry.scale)},
                              {"mask_strides", geometry.mask_strides}}};
  if (geometry.has_mask) launch.defines["MASK"] = geometry.mask_keeps ? "KEEPS" : "ADDS";
  if (slices.count > 1) launch.defines["SLICED"] = "1";
  return launch;
}

PlanResult stored_plan(bool trusts_rows, const PlanRequest& request) {
  const AttentionGeometry geometry(request.problem);
  const TensorType type = request.stored({DType::f32, {geometry.rows(), geometry.keys}});
  // Both of them, beside the reference, in the memory of a small machine.
  constexpr std::size_t most_scores = std::size_t{1} << 29U;
  const std::size_t size = request.param(workgroup_size);
  if (type.count() > most_scores ||
      type.count() * (geometry.dim + geometry.v_dim) > request.limits.work_budget ||
      std::max({geometry.keys, geometry.dim, 3 * geometry.keys / size}) > loop_budget)
    return Declined{fmt::format("too large: {} rows of {} scores without tiles", geometry.rows(),
                                geometry.keys)};
  PlanBuilder plan(request.limits);
  const ViewId scores = plan.scratch("scores", type);
  const ViewId weights = plan.scratch("weights", type);
  std::vector<Binding> bindings{reading(request.add_input(plan, "q")),
                                reading(request.add_input(plan, "k")), writing(scores)};
  if (geometry.has_mask) bindings.push_back(reading(request.add_input(plan, "mask")));
  plan.add(
      "scores", bindings,
      {launch_of("attention/scores.comp", geometry, type.count(), size), scores_call(geometry)});

  Launch softmax{
      .shader = "normalise/softmax.comp",
      .invocations = geometry.keys > 0 ? geometry.rows() * size : 0,
      .workgroup_size = size,
      .arguments = {
          {"lines", geometry.rows()}, {"extent", geometry.keys}, {"inner", std::size_t{1}}}};
  if (!trusts_rows) softmax.defines["MAY_SEE_NOTHING"] = "1";
  plan.add("softmax", {reading(scores), writing(weights)},
           {std::move(softmax), weights_call(geometry, trusts_rows)});
  plan.add(
      "weighted sum",
      {reading(weights), reading(request.add_input(plan, "v")), writing(request.add_output(plan))},
      {launch_of("attention/weighted_sum.comp", geometry, geometry.output.count(), size),
       weighted_sum_call(geometry)});
  return plan.finish();
}

/// How an online softmax spreads over workgroups.
struct Tiling {
  std::string shader;
  std::size_t workgroup_size = 0;
  std::size_t rows = 0;
  std::size_t keys = 0;
  std::size_t column_tiles = 1;
  std::size_t steps = 0;  ///< of an invocation's loops in one tile, if nothing is unrolled
  Defines defines;
};

KeySlices slices_of(const AttentionGeometry& geometry, const Tiling& tiling, std::size_t tiles,
                    const PlanRequest& request) {
  // The processor has few threads, and long tiles.
  const bool is_cpu = request.limits.backend == BackendKind::cpu;
  const std::size_t unit = is_cpu ? 512 : tiling.keys;
  const std::size_t key_tiles = std::max<std::size_t>(ceil_div(geometry.keys, unit), 1);
  const std::size_t wanted = !request.has(workgroups) ? 1 : is_cpu ? 64 : request.param(workgroups);
  std::size_t length =
      ceil_div(key_tiles, std::max<std::size_t>(wanted / std::max<std::size_t>(tiles, 1), 1));
  if (!is_cpu && request.limits.cuts_loops_short)
    length = std::clamp<std::size_t>(loop_budget / tiling.steps, 1, length);
  return {ceil_div(key_tiles, length), length * unit};
}

PlanResult online_plan(const AttentionGeometry& geometry, Tiling tiling,
                       const PlanRequest& request) {
  const std::size_t tiles =
      geometry.groups * ceil_div(geometry.group_rows, tiling.rows) * tiling.column_tiles;
  const KeySlices slices = slices_of(geometry, tiling, tiles, request);
  const Shape parts{geometry.rows(), slices.count, std::max<std::size_t>(geometry.v_dim, 2)};
  if (why_too_large(parts) || slices.count > loop_budget ||
      (request.limits.backend == BackendKind::vulkan && request.limits.cuts_loops_short &&
       tiling.steps > loop_budget))
    return Declined{"its tiles are too small, or the heads too wide, for this device's loops"};
  Launch launch = launch_of(tiling.shader, geometry, tiles * slices.count * tiling.workgroup_size,
                            tiling.workgroup_size, slices);
  launch.defines.merge(tiling.defines);
  // A GPU needs many loads in flight, and a software driver is slow to compile them.
  launch.defines["UNROLLED"] = request.limits.cuts_loops_short ? "1u" : "16u";

  PlanBuilder plan(request.limits);
  std::vector<Binding> bindings;
  for (const char* name : {"q", "k", "v"})
    bindings.push_back(reading(request.add_input(plan, name)));
  const ViewId output = request.add_output(plan);
  const ViewId result =
      slices.count == 1
          ? output
          : plan.scratch("parts", {DType::f32, {geometry.rows(), slices.count, geometry.v_dim}});
  bindings.push_back(writing(result));
  if (geometry.has_mask) bindings.push_back(reading(request.add_input(plan, "mask")));
  if (slices.count > 1)
    bindings.push_back(
        writing(plan.scratch("totals", {DType::f32, {geometry.rows(), slices.count, 2}})));
  plan.add("attend", bindings, {std::move(launch), online_attention_call(geometry, slices)});
  if (slices.count > 1) {
    // As shaders/attention/combine.comp has them.
    constexpr std::size_t columns = 8;
    constexpr std::size_t size = 128;
    plan.add("combine", {reading(result), reading(bindings.back().view), writing(output)},
             {launch_of("attention/combine.comp", geometry,
                        geometry.rows() * ceil_div(geometry.v_dim, columns) * size, size, slices),
              combine_call(geometry, slices)});
  }
  return plan.finish();
}

PlanResult tiled_plan(const PlanRequest& request) {
  const AttentionGeometry geometry(request.problem);
  const std::size_t size = request.param(workgroup_size);
  const std::size_t rows =
      std::clamp<std::size_t>(geometry.group_rows, 1, request.param(tile_rows));
  const std::size_t lanes = std::gcd(size, request.param(key_lanes));
  const std::size_t quads = ceil_div(geometry.v_dim, 4);
  const std::size_t columns = std::clamp<std::size_t>(quads, 1, size);
  const std::size_t walks = ceil_div(geometry.dim, 4) + lanes + ceil_div(size, size / columns);
  return online_plan(geometry,
                     {.shader = "attention/online.comp",
                      .workgroup_size = size,
                      .rows = rows,
                      .keys = size,
                      .column_tiles = ceil_div(quads, columns),
                      .steps = (rows + 4) * (walks + size / 4 + 16),
                      .defines = {{"ROWS", literal(rows)},
                                  {"KEY_LANES", literal(lanes)},
                                  {"COLUMNS", literal(columns)}}},
                     request);
}

PlanResult cooperative_plan(const PlanRequest& request) {
  if (request.limits.backend == BackendKind::cpu) return Declined{"the CPU has no matrix unit"};
  for (const char* name : {"q", "k", "v"}) {
    if (request.stored(request.problem.inputs.at(name)).dtype != DType::f16)
      return Declined{"q, k and v must be halves; choose the precision f16-storage or f16"};
  }
  const AttentionGeometry geometry(request.problem);
  constexpr std::size_t widest = 256;
  if (std::max(geometry.dim, geometry.v_dim) > widest)
    return Declined{fmt::format("heads wider than {} do not fit its registers", widest)};
  const MatrixUnit& unit = request.limits.matrices;
  // Lavapipe takes a subgroup's barriers for the workgroup's, so all must meet the same ones.
  const std::size_t count = request.limits.cuts_loops_short ? 1 : request.param(subgroups);
  const std::size_t down = request.param(matrices_down);
  const std::size_t across = request.param(matrices_across);
  const std::size_t keys = unit.side * across;
  Tiling tiling{.shader = "attention/cooperative.comp",
                .workgroup_size = count * unit.subgroup_size,
                .rows = count * down * unit.side,
                .keys = keys,
                .column_tiles = geometry.v_dim > 0 ? 1U : 0U,
                .steps = keys * 8,
                .defines = {{"SIDE", literal(unit.side)},
                            {"SUBGROUP_SIZE", literal(unit.subgroup_size)},
                            {"DOWN", literal(down)},
                            {"ACROSS", literal(across)}}};
  if (geometry.group_rows <= unit.side) tiling.defines["FEW_ROWS"] = "1";
  return online_plan(geometry, std::move(tiling), request);
}

}  // namespace

std::vector<Variant> attention_variants() {
  const TensorType cache{DType::f32, {1, 8, 4096, 64}};
  return {
      {.name = "stored",
       .summary = "scores, their softmax and the weighted sum, each through memory",
       .parameters = {workgroup_size},
       .build = std::bind_front(stored_plan, false)},
      {.name = "tiled",
       .summary = "an online softmax over tiles of keys",
       .parameters = {workgroup_size, tile_rows, key_lanes},
       .build = tiled_plan},
      {.name = "split-keys",
       .summary = "the same in slices of the keys side by side, for few queries",
       .parameters = {workgroup_size, tile_rows, key_lanes, workgroups},
       .build = tiled_plan,
       .example =
           Problem{.inputs = {{"q", {DType::f32, {1, 32, 1, 64}}}, {"k", cache}, {"v", cache}}}},
      {.name = "cooperative",
       .summary = "tuned: halves on the device's matrix units; runs only when named",
       .parameters = {subgroups, matrices_down, matrices_across, workgroups},
       .build = cooperative_plan,
       .is_special = true},
      {.name = "masked-row",
       .summary = "stored scores with a plain softmax, which gives NaN where no key is seen",
       .parameters = {workgroup_size},
       .build = std::bind_front(stored_plan, true),
       .is_hazard = true}};
}

}  // namespace vkdrift
