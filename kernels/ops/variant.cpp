#include "kernels/ops/variant.hpp"

#include <fmt/core.h>

namespace vkdrift {

PlanResult Variant::plan(PlanRequest request) const {
  if (only_for && !applies_to(request.problem)) {
    return Declined{fmt::format("{} applies only to {} values", name, name_of(*only_for))};
  }
  for (const Parameter& parameter : parameters) {
    request.params.emplace(parameter.name, parameter.default_value());
  }
  // Half arithmetic would begin by rounding such inputs, or by making them infinite.
  if (!is_own && !request.problem.inputs_fit(request.precision))
    request.precision.arithmetic = DType::f32;
  return build(request);
}

}  // namespace vkdrift
