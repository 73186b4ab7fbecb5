#include "kernels/ops/scatter/kernels.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/ops/layout/kernels.hpp"
#include "kernels/ops/reduce/kernels.hpp"

namespace vkdrift {
namespace {

constexpr Parameter workgroup_size = workgroup_size_parameter(64);
constexpr Parameter private_workgroup_size = workgroup_size_parameter(256);

using AddPasses = void (*)(PlanBuilder&, const std::vector<Binding>&, const ScatterTask&);

/// Starts the totals, has `add_passes` add the updates, and stores the totals in the output.
/// The totals are in the arithmetic format, so half storage rounds once and not at every update.
Plan scatter_plan(const PlanRequest& request, DType arithmetic, AddPasses add_passes) {
  const ScatterTask task{.geometry = ScatterGeometry(request.problem),
                         .arithmetic = arithmetic,
                         .workgroup_size = request.param(workgroup_size)};
  const ScatterGeometry& geometry = task.geometry;
  PlanBuilder plan(request.limits);
  const Binding indices = reading(request.add_input(plan, "indices"));
  const Binding values = reading(request.add_input(plan, geometry.values_name));
  const ViewId output = request.add_output(plan);

  const bool adds = geometry.updates > 1;
  const ViewId totals = adds && arithmetic != plan.type(output).dtype
                            ? plan.scratch("totals", {arithmetic, plan.type(output).shape})
                            : output;
  if (geometry.has_default) {
    plan.add("tile default", {reading(request.add_input(plan, "default")), writing(totals)},
             tile_kernel(plan.type(totals)));
  } else {
    plan.zero("zero", totals);
  }
  if (!adds) {
    plan.add("store", {indices, values, writing(totals)}, scatter_kernel(task, Method::store));
    return plan.finish();
  }

  if (geometry.has_default) {
    plan.add("clear default", {indices, values, writing(totals)},
             scatter_kernel(task, Method::clear));
  }
  add_passes(plan, {indices, values, updating(totals)}, task);
  if (totals != output) {
    plan.add("narrow", {reading(totals), writing(output)}, convert_kernel(plan.type(output)));
  }
  return plan.finish();
}

void add_atomically(PlanBuilder& plan, const std::vector<Binding>& uses, const ScatterTask& task) {
  plan.add("atomic add", uses, scatter_kernel(task, Method::atomic_add));
}

void add_by_cas(PlanBuilder& plan, const std::vector<Binding>& uses, const ScatterTask& task) {
  plan.add("cas add", uses, scatter_kernel(task, Method::cas));
}

void add_by_gather(PlanBuilder& plan, const std::vector<Binding>& uses, const ScatterTask& task) {
  const std::size_t updates = task.geometry.updates;
  const std::size_t per_pass = loop_budget / (task.geometry.slot_strides.size() + 1);
  for (std::size_t first = 0; first < updates; first += per_pass) {
    plan.add("gather", uses, gather_kernel(task, first, std::min(first + per_pass, updates)));
  }
}

/// Enough updates for each copy to pay for clearing and summing it.
std::size_t private_share(const ScatterGeometry& geometry) {
  return std::max<std::size_t>(16384, 4 * geometry.outputs);
}

void add_privately(PlanBuilder& plan, const std::vector<Binding>& uses, const ScatterTask& task) {
  const ScatterGeometry& geometry = task.geometry;
  if (geometry.outputs == 0) return;
  constexpr std::size_t serial_window = 32;
  const std::size_t share = private_share(geometry);
  const ViewId totals = uses[2].view;
  Stage stage{.arithmetic = task.arithmetic,
              .outputs = geometry.outputs,
              .extent = ceil_div(geometry.updates * geometry.slice_size, share),
              .inner = geometry.outputs,
              .workgroup_size = task.workgroup_size,
              // There are few columns, and narrow strips spread them over more workgroups.
              .widest_strip = 8};
  const auto scratch = [&] {
    return plan.scratch(fmt::format("{} copies", stage.extent),
                        {task.arithmetic, {stage.extent, geometry.outputs}});
  };
  ViewId copies = scratch();
  plan.add("private add", {uses[0], uses[1], reading(totals), writing(copies)},
           private_kernel(task, share));
  while (copies != totals) {
    const bool is_shared = plan.backend() == BackendKind::vulkan && stage.extent > serial_window;
    stage.window = is_shared ? 4 * serial_window * stage.sharers() : serial_window;
    Kernel kernel = is_shared ? strips_kernel(stage) : columns_kernel(stage);
    stage.extent = stage.next_extent();
    const ViewId sums = stage.extent == 1 ? totals : scratch();
    plan.add("sum copies", {reading(std::exchange(copies, sums)), writing(sums)},
             std::move(kernel));
  }
}

PlanResult private_plan(const PlanRequest& request) {
  const ScatterGeometry geometry(request.problem);
  // What every device's shared memory holds.
  constexpr std::size_t most_outputs = 4096;
  // A swap may be tried once for each invocation that runs in step with it.
  const std::size_t steps =
      ceil_div(std::min(private_share(geometry), geometry.updates * geometry.slice_size),
               request.param(workgroup_size)) *
      (geometry.slot_strides.size() + 4 + std::min<std::size_t>(request.param(workgroup_size), 16));
  if (request.limits.backend == BackendKind::vulkan && geometry.outputs > most_outputs) {
    return Declined{fmt::format("{} outputs are more than the {} that fit in shared memory",
                                geometry.outputs, most_outputs)};
  }
  if (request.limits.backend == BackendKind::vulkan && steps > loop_budget)
    return Declined{"its loops would be too long; raise workgroup_size"};
  return scatter_plan(request, request.problem.output().dtype, add_privately);
}

Plan atomic_plan(const PlanRequest& request) {
  // There is no half atomic to speak of, so floats add in f32 in every precision.
  return scatter_plan(request, request.problem.output().dtype, add_atomically);
}

Plan cas_plan(const PlanRequest& request) {
  return scatter_plan(request, scatter_arithmetic(request.problem, request.precision), add_by_cas);
}

PlanResult gather_plan(const PlanRequest& request) {
  const ScatterGeometry geometry(request.problem);
  const std::size_t coordinates = geometry.updates * geometry.slot_strides.size();
  // Few outputs leave most of a device idle, and then the length of the scan sets the time.
  constexpr std::size_t longest_scan = std::size_t{1} << 25U;
  const std::size_t steps = geometry.outputs * coordinates;
  if (steps > request.limits.work_budget || coordinates > longest_scan) {
    return Declined{fmt::format("too slow: {} outputs would each scan {} indices", geometry.outputs,
                                geometry.updates)};
  }
  return scatter_plan(request, scatter_arithmetic(request.problem, request.precision),
                      add_by_gather);
}

}  // namespace

std::vector<Variant> scatter_variants() {
  return {{.name = "atomic-i32",
           .summary = "the integer atomicAdd",
           .parameters = {workgroup_size},
           .build = atomic_plan,
           .only_for = DType::i32},
          {.name = "atomic-f32",
           .summary = "the float atomicAdd, where the device has it",
           .parameters = {workgroup_size},
           .build = atomic_plan,
           .only_for = DType::f32,
           .is_order_dependent = true},
          {.name = "cas",
           .summary = "a compare-and-swap loop",
           .parameters = {workgroup_size},
           .build = cas_plan,
           .is_order_dependent = true},
          {.name = "private",
           .summary = "tuned: workgroups add into their own copies, which are then summed",
           .parameters = {private_workgroup_size},
           .build = private_plan,
           .is_order_dependent = true},
          {.name = "gather",
           .summary = "deterministic: each output scans all indices",
           .parameters = {workgroup_size},
           .build = gather_plan}};
}

}  // namespace vkdrift
