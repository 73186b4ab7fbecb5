#pragma once

#include "kernels/interpreter/program.hpp"
#include "kernels/interpreter/real.hpp"

namespace vkdrift::interpreter {

/// The spacing that a device may round a step's result to.
inline const FloatFormat& device_format(const Step& step) {
  return step.is_relaxed ? f16_format : format_of(step.to.form);
}

inline double by_squares(double a, double b) { return std::sqrt(a * a + b * b); }

Value round_rarely(const Step& step, Real result, Marks marks, double scale, double operands);

/// Rounds a result, whose `rounded` is still what the rounded operands give exactly. `scale` is the
/// magnitude at which a device may round it. `operands` is the sum of theirs, so it tells whether
/// one was NaN or infinite.
inline Value round_result(const Step& step, const Real& result, Marks marks, double scale,
                          double operands) {
  const auto single = static_cast<float>(result.rounded);
  const bool is_ordinary = step.to.form == Form::f32 && !step.rounds_toward_zero &&
                           !step.is_relaxed && step.perturbation == Perturbation::none &&
                           std::isnormal(single);
  if (!is_ordinary) return round_rarely(step, result, marks, scale, operands);
  const std::uint64_t bits = std::bit_cast<std::uint32_t>(single);
  if (single == result.exact && single == result.rounded && result.deviation + result.bias == 0)
    return {bits, marks};
  return with_twin(
      bits, marks, Form::f32,
      {0, result.exact, by_squares(result.deviation, f32_format.ulp(scale) / 2), result.bias});
}

}  // namespace vkdrift::interpreter
