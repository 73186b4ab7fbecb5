#include "kernels/interpreter/instructions/rounding.hpp"

namespace vkdrift::interpreter {

Value round_result(const Step& step, Real result, Marks marks, double scale, double operands) {
  const Form form = step.to.form;
  std::uint64_t bits = encode(result.rounded, form);
  if (step.rounds_toward_zero && std::abs(decode(bits, form)) > std::abs(result.rounded)) --bits;
  const double rounded = decode(bits, form);
  if (!std::isfinite(rounded)) {
    if (std::isinf(rounded) && std::isfinite(operands)) marks.raise(Event::overflow, step.site);
    if (std::isnan(rounded) && !std::isnan(operands)) marks.raise(Event::nan, step.site);
    if (rounded == result.exact || (std::isnan(rounded) && std::isnan(result.exact)))
      return {bits, marks};
  } else if (step.perturbation == Perturbation::rounding) {
    result.exact += rounded - result.rounded;
  } else if (step.perturbation == Perturbation::cancellation && form == Form::f32 &&
             result.deviation > 0 && scale > 16 * std::abs(result.exact)) {
    result.exact += f32_format.ulp(scale) / 2;
  }
  const bool is_exact = rounded == result.rounded && rounded == result.exact &&
                        result.deviation + result.bias == 0 && form != Form::f64 &&
                        !step.is_relaxed;
  if (is_exact) return {bits, marks};
  result.deviation = by_squares(result.deviation, device_format(step).ulp(scale) / 2);
  if (std::abs(rounded) < device_format(step).smallest_normal) result.bias += std::abs(rounded);
  return with_twin(bits, marks, form, result);
}

}  // namespace vkdrift::interpreter
