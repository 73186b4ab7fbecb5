#include <map>

#include "kernels/ops/unary/formula.hpp"

namespace vkdrift {

namespace {

using Math = const VulkanMath&;

/// GLSL has no erf, and engines take Abramowitz and Stegun's 7.1.26: 1 - p(t) exp(-x²). It is
/// within 1.5e-7, and its polynomial's terms cancel to about 8 roundings.
Approximate textbook_erf(Math math, Approximate x) {
  const Approximate bell = math.exp(math.multiply(x, {-x.value, x.error}));
  const Approximate polynomial = math.within(16, std::erfc(std::abs(x.value)) / bell.value);
  const Approximate tail = bell.value > 0 ? math.multiply(polynomial, bell) : 0;
  return {std::erf(x.value), math.subtract(1, tail).error + 1.5e-7 + x.error * 2 * bell.value};
}

Approximate textbook_tanh(Math math, Approximate x) {
  const Approximate grown = math.exp(x);
  const Approximate shrunk = math.exp({-x.value, x.error});
  return math.divide(math.subtract(grown, shrunk), math.add(grown, shrunk));
}

/// x / (1 + exp(-gate)). A device multiplies by the reciprocal, and may flush that where it is an
/// f32 subnormal.
Approximate textbook_gated(Math math, double x, Approximate gate) {
  const Approximate divisor = math.add(1, math.exp({-gate.value, gate.error}));
  const Approximate quotient = math.divide(x, divisor);
  const bool may_flush = (divisor.value + divisor.error) * f32_format.smallest_normal > 1;
  return {quotient.value, quotient.error + (may_flush ? std::abs(quotient.value) : 0)};
}

/// The worst of the three forms that engines write.
Approximate textbook_gelu_tanh(Math math, double x) {
  const Approximate cube =
      math.multiply(math.multiply(math.within(0, 0.044715), x), math.multiply(x, x));
  Approximate v = math.multiply(math.within(0, std::sqrt(2 / std::numbers::pi)), math.add(x, cube));
  const Approximate by_sigmoid = textbook_gated(math, x, {2 * v.value, 2 * v.error});
  // From here on tanh is ±1, and the errors of its exponentials no longer show.
  if (std::abs(v.value) > 10) v = std::copysign(10.0, x);
  const Approximate by_tanh = math.multiply(x / 2, math.add(1, textbook_tanh(math, v)));
  const Approximate rest = math.divide(2, math.add(math.exp({2 * v.value, 2 * v.error}), 1));
  const Approximate by_exp = math.multiply(x / 2, math.subtract(2, rest));
  return {by_sigmoid.value, std::fmax(by_sigmoid.error, std::fmax(by_tanh.error, by_exp.error))};
}

}  // namespace

Textbook textbook_formula(std::string_view name) {
  static const std::map<std::string_view, Textbook> by_name{
      {"exp", [](Math math, double x) { return math.exp(x); }},
      {"expm1", [](Math math, double x) { return math.subtract(math.exp(x), 1); }},
      {"log", [](Math math, double x) { return math.log(x); }},
      {"log1p", [](Math math, double x) { return math.log(math.add(1, x)); }},
      {"sqrt", [](Math math, double x) { return math.divide(1, math.inverse_root(x)); }},
      {"rsqrt",
       [](Math math, double x) { return math.divide(1, math.divide(1, math.inverse_root(x))); }},
      {"sin", [](Math math, double x) { return Approximate(std::sin(x), math.sine_error(x)); }},
      {"cos", [](Math math, double x) { return Approximate(std::cos(x), math.sine_error(x)); }},
      {"tanh", [](Math math, double x) { return textbook_tanh(math, x); }},
      {"sigmoid", [](Math math, double x) { return math.divide(1, math.add(1, math.exp(-x))); }},
      {"softplus", [](Math math, double x) { return math.log(math.add(1, math.exp(x))); }},
      {"erf", [](Math math, double x) { return textbook_erf(math, x); }},
      {"silu", [](Math math, double x) { return textbook_gated(math, x, x); }},
      {"gelu_tanh", textbook_gelu_tanh},
      {"gelu", [](Math math, double x) {
         return math.multiply(x / 2,
                              math.add(1, textbook_erf(math, math.divide(x, std::numbers::sqrt2))));
       }}};
  return by_name.at(name);
}

}  // namespace vkdrift
