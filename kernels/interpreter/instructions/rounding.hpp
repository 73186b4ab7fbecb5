#pragma once

#include "kernels/interpreter/program.hpp"
#include "kernels/interpreter/real.hpp"

namespace vkdrift::interpreter {

/// The spacing that a device may round a step's result to.
inline const FloatFormat& device_format(const Step& step) {
  return step.is_relaxed ? f16_format : format_of(step.to.form);
}

inline double by_squares(double a, double b) { return std::sqrt(a * a + b * b); }

/// Rounds a result, whose `rounded` is still what the rounded operands give exactly. `scale` is the
/// magnitude at which a device may round it. `operands` is the sum of theirs, so it tells whether
/// one was NaN or infinite.
Value round_result(const Step& step, Real result, Marks marks, double scale, double operands);

/// Whether a step rounds to nearest in f32, and its operands are plain or have twins of that
/// format.
inline bool is_ordinary(const Step& step, const Value& a, const Value& b, const Value& c) {
  const std::uint64_t other_marks = ~Marks{.form = Form::f32}.word();
  return step.to.form == Form::f32 && !step.rounds_toward_zero && !step.is_relaxed &&
         step.perturbation == Perturbation::none &&
         ((a.marks.word() | b.marks.word() | c.marks.word()) & other_marks) == 0;
}

inline Real ordinary_real(const Value& value) {
  const double rounded = decode(value.bits, Form::f32);
  if (value.is_plain()) return {rounded, rounded, 0, flushable(rounded, Form::f32)};
  return {rounded, value.twin.exact, value.twin.deviation, value.twin.bias};
}

/// As round_result for such a step, unless the result is outside the normal range.
inline bool round_ordinarily(const Real& result, double scale, Value& out) {
  const auto single = static_cast<float>(result.rounded);
  const bool is_exact =
      single == result.exact && single == result.rounded && result.deviation + result.bias == 0;
  if (!std::isnormal(single) && !(is_exact && single == 0)) return false;
  out.set_plain(std::bit_cast<std::uint32_t>(single));
  if (is_exact) return true;
  out.marks = Marks{.form = Form::f32};
  out.twin.exact = result.exact;
  out.twin.deviation = static_cast<float>(by_squares(result.deviation, f32_format.ulp(scale) / 2));
  out.twin.bias = static_cast<float>(result.bias);
  return true;
}

}  // namespace vkdrift::interpreter
