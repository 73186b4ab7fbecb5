#include "kernels/ops/catalog.hpp"

#include "kernels/ops/layout/kernels.hpp"
#include "kernels/ops/layout/packed_plan.hpp"
#include "kernels/ops/pad/geometry.hpp"
#include "kernels/ops/pad/kernels.hpp"

namespace vkdrift {
namespace {

constexpr std::array<std::string_view, 2> index_names{"branch", "mask"};
constexpr Parameter index_choice{
    .name = "index", .summary = "how the source's index is chosen", .choices = index_names};
// The time that SwiftShader takes to compile the tuned shader's branches grows tenfold per axis.
constexpr Parameter tuned_index_choice{.name = index_choice.name,
                                       .summary = index_choice.summary,
                                       .fallback = 1,
                                       .choices = index_names};
constexpr Parameter workgroup_size = workgroup_size_parameter(128);

constexpr Parameter elements_parameter(std::string_view summary) {
  return {.name = "elements", .summary = summary, .fallback = 1, .high = 16};
}

TensorType infer_output(const Problem& problem) {
  const PadGeometry geometry(problem);
  const DType dtype = problem.inputs.at(geometry.input_name()).dtype;
  return {.dtype = geometry.is_gradient ? promote(dtype, dtype) : result_of_moving(dtype),
          .shape = geometry.result_shape()};
}

PadTask task_of(const PlanRequest& request) {
  const PadGeometry geometry(request.problem);
  const DType dtype = request.problem.output().dtype;
  return {.geometry = geometry,
          .arithmetic = geometry.is_gradient && is_float(dtype) ? request.precision.arithmetic
                                                                : carrier_of(dtype),
          .index = request.choice<PadIndex>(index_choice),
          .workgroup_size = request.param(workgroup_size),
          .elements = request.param(elements_parameter(""))};
}

/// A gradient adds up to three cells per axis, so many axes can outlast the loop budget.
std::optional<Declined> why_too_long(const PadTask& task, std::size_t lanes) {
  std::size_t steps = lanes * task.elements;
  for (const PadAxis& axis : task.geometry.axes) {
    const std::size_t sides =
        std::min<std::size_t>(axis.before, 1) + std::min<std::size_t>(axis.after, 1);
    steps *= 1 + sides;
  }
  if (!task.geometry.is_gradient || steps <= loop_budget) return std::nullopt;
  return Declined{
      "an invocation could add more cells than some drivers loop over; lower `elements`"};
}

PlanResult dense_plan(Kernel (*kernel_of)(const PadTask&), std::size_t lanes,
                      const PlanRequest& request) {
  const PadTask task = task_of(request);
  if (auto declined = why_too_long(task, lanes)) return *std::move(declined);
  PlanBuilder plan(request.limits);
  const ViewId source = request.add_input(plan, task.geometry.input_name());
  plan.add("mirror", {reading(source), writing(request.add_output(plan))}, kernel_of(task));
  return plan.finish();
}

PlanResult packed_pad_plan(const PlanRequest& request) {
  const PadTask task = task_of(request);
  if (auto declined = why_too_long(task, 4)) return *std::move(declined);
  return packed_plan(request, {task.geometry.input_name()},
                     [&](PlanBuilder& plan, const std::vector<Binding>& bindings) {
                       plan.add("mirror", bindings, packed_pad_kernel(task));
                     });
}

Op pad_op(std::string_view name, std::string_view summary, const InputSpec& input) {
  return {.name = name,
          .summary = summary,
          .inputs = {input},
          .attrs = {{"paddings", "[before, after] for each axis", AttrKind::pairs, true},
                    {"mode", "reflect, or symmetric to repeat the edge too", AttrKind::choice, true,
                     pad_mode_names}},
          .example = {.inputs = {{std::string(input.name), {DType::f32, {1024, 1024}}}},
                      .attrs = {{"paddings", Integers{1, 1, 1, 1}}}},
          .outputs = {{.infer = infer_output, .reference = make_pad_reference}},
          .variants = {{.name = "unpacked",
                        .summary = "one element at a time",
                        .parameters = {index_choice, workgroup_size,
                                       elements_parameter("consecutive elements per invocation")},
                        .build = std::bind_front(dense_plan, unpacked_pad_kernel, 1)},
                       {.name = "packed",
                        .summary = "2x2 blocks, lane by lane",
                        .parameters = {index_choice, workgroup_size,
                                       elements_parameter("consecutive texels per invocation"),
                                       storage_parameter},
                        .build = packed_pad_plan},
                       {.name = "vec4",
                        .summary = "tuned: one index per run of four, on the CPU per row",
                        .parameters = {tuned_index_choice, workgroup_size,
                                       elements_parameter("four-element vectors per invocation")},
                        .build = std::bind_front(dense_plan, vec4_pad_kernel, 4)}}};
}

}  // namespace

void add_pad_ops(std::vector<Op>& ops) {
  ops.push_back(pad_op("mirror_pad", "pads each axis with its mirror image", {"x", "any dtype"}));
  ops.push_back(pad_op("mirror_pad_grad", "folds each padded cell's gradient back onto its source",
                       {"dy", "of the padded shape"}));
}

}  // namespace vkdrift
