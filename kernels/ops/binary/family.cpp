#include "kernels/ops/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include "kernels/ops/binary/kernels.hpp"
#include "kernels/ops/binary/reference.hpp"
#include "kernels/ops/layout/packed_plan.hpp"

namespace vkdrift {
namespace {

constexpr Parameter workgroup_size = workgroup_size_parameter(128);
constexpr Parameter vectors{
    .name = "vectors", .summary = "four-element vectors per invocation", .fallback = 1, .high = 16};

TensorType infer_output(const BinaryFormula& formula, const Problem& problem) {
  const Shape& a = problem.inputs.at("a").shape;
  const Shape& b = problem.inputs.at("b").shape;
  const auto shape = broadcast(a, b);
  if (!shape) {
    throw InvalidProblem("inputs.b",
                         fmt::format("shape {} does not broadcast with a's {}; counted from the "
                                     "end, each pair of extents must be equal or hold a 1",
                                     format_shape(b), format_shape(a)));
  }
  const bool is_bool = formula.result == ResultType::boolean;
  return {.dtype = is_bool ? DType::boolean : formula.operand_type(problem), .shape = *shape};
}

BinaryTask task_of(const BinaryFormula& formula, const PlanRequest& request) {
  const Problem& problem = request.problem;
  return {.formula = formula,
          .arithmetic = formula.arithmetic(problem, request.precision),
          .a = problem.inputs.at("a").shape,
          .b = problem.inputs.at("b").shape,
          .result = problem.output().shape,
          .workgroup_size = request.param(workgroup_size)};
}

Plan single_pass_plan(const BinaryFormula& formula, const PlanRequest& request, Kernel kernel) {
  PlanBuilder plan(request.limits);
  const ViewId a = request.add_input(plan, "a");
  const ViewId b = request.add_input(plan, "b");
  const ViewId output = request.add_output(plan);
  plan.add(std::string(formula.name), {reading(a), reading(b), writing(output)}, std::move(kernel));
  return plan.finish();
}

Plan unpacked_plan(const BinaryFormula& formula, const PlanRequest& request) {
  return single_pass_plan(formula, request, unpacked_binary_kernel(task_of(formula, request)));
}

Plan vec4_plan(const BinaryFormula& formula, const PlanRequest& request) {
  return single_pass_plan(formula, request,
                          vec4_binary_kernel(task_of(formula, request), request.param(vectors)));
}

Plan packed_binary_plan(const BinaryFormula& formula, bool clears_padding,
                        const PlanRequest& request) {
  BinaryTask task = task_of(formula, request);
  task.clears_padding = clears_padding;
  return packed_plan(request, {"a", "b"},
                     [&](PlanBuilder& plan, const std::vector<Binding>& bindings) {
                       plan.add(std::string(formula.name), bindings, packed_binary_kernel(task));
                     });
}

PlanResult builtin_plan(const BinaryFormula& formula, const PlanRequest& request) {
  if (request.limits.backend == BackendKind::cpu) return no_driver();
  BinaryTask task = task_of(formula, request);
  task.uses_builtin = true;
  if (formula.kind == BinaryKind::pow && task.arithmetic == DType::i32)
    task.arithmetic = DType::f32;
  return single_pass_plan(formula, request, unpacked_binary_kernel(task));
}

Plan through_float_plan(const BinaryFormula& formula, const PlanRequest& request) {
  BinaryTask task = task_of(formula, request);
  task.arithmetic = DType::f32;
  return single_pass_plan(formula, request, unpacked_binary_kernel(task));
}

void add_hazards(const BinaryFormula& formula, std::vector<Variant>& variants) {
  using enum BinaryKind;
  if (is_one_of(formula.kind, {add, sub, div, mod, pow})) {
    variants.push_back({.name = "dirty-padding",
                        .summary = "packed, and leaves what it computes in the padding",
                        .parameters = {workgroup_size, storage_parameter},
                        .build = std::bind_front(packed_binary_plan, formula, false),
                        .is_hazard = true});
  }
  if (is_one_of(formula.kind, {mod, pow, atan2, minimum, maximum})) {
    variants.push_back({.name = "builtin",
                        .summary = "the driver's bare function or operator",
                        .parameters = {workgroup_size},
                        .build = std::bind_front(builtin_plan, formula),
                        .is_hazard = true});
  }
  if (is_one_of(formula.kind, {add, sub, mul, floor_div, mod, minimum, maximum})) {
    variants.push_back({.name = "through-float",
                        .summary = "integers by way of f32",
                        .parameters = {workgroup_size},
                        .build = std::bind_front(through_float_plan, formula),
                        .only_for = DType::i32,
                        .is_hazard = true});
  }
}

}  // namespace

void add_binary_ops(std::vector<Op>& ops) {
  const TensorType matrix{DType::f32, {1024, 1024}};
  for (const BinaryFormula& formula : binary_formulas) {
    ops.push_back({
        .name = formula.name,
        .summary = formula.summary,
        .inputs = {{"a", "any dtype"}, {"b", "any dtype; broadcasts with a"}},
        .example = {.inputs = {{"a", matrix}, {"b", matrix}}},
        .outputs = {{.infer = std::bind_front(infer_output, formula),
                     .reference = std::bind_front(make_binary_reference, formula)}},
        .variants = {{.name = "unpacked",
                      .summary = "one element at a time",
                      .parameters = {workgroup_size},
                      .build = std::bind_front(unpacked_plan, formula)},
                     {.name = "packed",
                      .summary = "2x2 blocks, with packing and unpacking timed apart",
                      .parameters = {workgroup_size, storage_parameter},
                      .build = std::bind_front(packed_binary_plan, formula, true)},
                     {.name = "vec4",
                      .summary = "tuned: dense vectors, on the CPU the widest it has",
                      .parameters = {workgroup_size, vectors},
                      .build = std::bind_front(vec4_plan, formula)}},
        .calls_functions = true,
    });
    add_hazards(formula, ops.back().variants);
  }
}

}  // namespace vkdrift
