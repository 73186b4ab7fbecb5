#pragma once

#include <cmath>

#include "kernels/interpreter/value.hpp"
#include "kernels/tensor/float_format.hpp"
#include "kernels/tensor/reference.hpp"

namespace vkdrift::interpreter {

/// A float Value, unpacked for arithmetic.
struct Real {
  double rounded = 0;
  double exact = 0;
  double deviation = 0;
  double bias = 0;

  [[nodiscard]] double allowed() const { return deviations_in_bound * deviation + bias; }
  /// How far from `exact` a device may be. Our own error is part of it, since the roundings of like
  /// values are not independent.
  [[nodiscard]] double reach() const {
    return allowed() + (rounded == exact ? 0 : std::abs(rounded - exact));
  }
};

inline const FloatFormat& format_of(Form form) {
  static constexpr std::array<FloatFormat, 5> formats{f32_format, f32_format, f16_format,
                                                      FloatFormat{0x1p-7, 0x1p-126, 0x1p127},
                                                      FloatFormat{0x1p-52, 0x1p-1022, 0x1p1023}};
  return formats[std::min<std::size_t>(static_cast<std::size_t>(form), formats.size() - 1)];
}

double decode_other(std::uint64_t bits, Form form);
std::uint64_t encode_other(double value, Form form);

inline double decode(std::uint64_t bits, Form form) {
  return form == Form::f32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                           : decode_other(bits, form);
}

/// To nearest even.
inline std::uint64_t encode(double value, Form form) {
  return form == Form::f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                           : encode_other(value, form);
}

/// What flushing a subnormal would change.
inline double flushable(double value, Form form) {
  return std::abs(value) < format_of(form).smallest_normal ? std::abs(value) : 0;
}

/// For bits that were not made as a float of this form. The twin starts afresh from them.
Real restarted(const Value& value, Form form);

inline Real real_of(const Value& value, Form form) {
  const double rounded = decode(value.bits, form);
  if (value.marks.form == form)
    return {rounded, value.twin.exact, value.twin.deviation, value.twin.bias};
  if (value.marks.form == Form::plain) return {rounded, rounded, 0, flushable(rounded, form)};
  return restarted(value, form);
}

inline Value with_twin(std::uint64_t bits, Marks marks, Form form, const Real& real) {
  marks.form = form;
  return {
      bits, marks, {real.exact, static_cast<float>(real.deviation), static_cast<float>(real.bias)}};
}

}  // namespace vkdrift::interpreter
