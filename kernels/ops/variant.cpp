#include "kernels/ops/variant.hpp"
#include "kernels/ops/layout/kernels.hpp"

#include <fmt/core.h>

namespace vkdrift {
namespace {

Plan with_conversion(Plan plan, const TensorType& type, const Limits& limits) {
  const ViewId result = plan.output();
  plan.views[result].name = "result";
  plan.views[result].role = Role::scratch;
  PlanBuilder builder(limits, std::move(plan));
  builder.add("convert", {reading(result), writing(builder.output(type))}, convert_kernel(type));
  return builder.finish();
}

}  // namespace

PlanResult Variant::plan(PlanRequest request) const {
  if (only_for && *only_for != request.problem.output().dtype) {
    return Declined{fmt::format("{} applies only to {} values", name, name_of(*only_for))};
  }
  for (const Parameter& parameter : parameters) {
    request.params.emplace(parameter.name, parameter.default_value());
  }
  if (is_own) return build(request);
  for (const auto& [input, type] : request.problem.inputs) {
    if (!takes_unsigned && !is_computable(type.dtype))
      return Declined{fmt::format("the built-in kernels compute in i32, and '{}' is {}", input,
                                  name_of(type.dtype))};
  }
  // Half arithmetic would begin by rounding such inputs, or by making them infinite.
  if (!request.problem.inputs_fit(request.precision)) request.precision.arithmetic = DType::f32;
  const Output& output = request.problem.outputs.at(0);
  if (!output.format) return build(request);

  Problem plain = request.problem;
  const Precision precision = plain.drop_formats(request.precision);
  PlanResult planned = build({plain, precision, request.params, request.limits});
  if (auto* built = std::get_if<Plan>(&planned))
    return with_conversion(std::move(*built), output.stored(precision), request.limits);
  return planned;
}

}  // namespace vkdrift
