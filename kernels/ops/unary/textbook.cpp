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
      {"tanh",
       [](Math math, double x) {
         return math.divide(math.subtract(math.exp(x), math.exp(-x)),
                            math.add(math.exp(x), math.exp(-x)));
       }},
      {"sigmoid", [](Math math, double x) { return math.divide(1, math.add(1, math.exp(-x))); }},
      {"softplus", [](Math math, double x) { return math.log(math.add(1, math.exp(x))); }},
      {"erf", [](Math math, double x) { return textbook_erf(math, x); }},
      {"gelu", [](Math math, double x) {
         return math.multiply(x / 2,
                              math.add(1, textbook_erf(math, math.divide(x, std::numbers::sqrt2))));
       }}};
  return by_name.at(name);
}

}  // namespace vkdrift
