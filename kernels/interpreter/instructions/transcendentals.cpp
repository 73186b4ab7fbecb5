#include <numbers>

#include "kernels/interpreter/instructions/families.hpp"
#include "kernels/interpreter/instructions/rounding.hpp"
#include "kernels/shader/accuracy.hpp"

// The functions that a device only approximates. Here they are rounded correctly.

namespace vkdrift::interpreter {
namespace {

/// A call, for what Vulkan allows it as an absolute error.
struct Allowance {
  double x;
  double y;
  double result;
  const FloatFormat& format;
  VulkanAccuracy vulkan;

  [[nodiscard]] double ulps(double count) const { return count * format.ulp(result); }
  [[nodiscard]] double of_log(double argument, double logarithm) const {
    return std::max(VulkanAccuracy::log_ulps * format.ulp(logarithm),
                    argument >= 0.5 && argument <= 2 ? vulkan.log_error_near_one() : 0);
  }
};

using Allow = double (*)(const Allowance&);
using Evaluate = double (*)(double x, double y);
using IsUndefined = bool (*)(double x, double y);

double as_exact(const Allowance& /*call*/) { return 0; }
double as_exp(const Allowance& call) { return call.ulps(call.vulkan.exp_ulps(call.x)); }
double as_log(const Allowance& call) { return call.of_log(call.x, call.result); }
double as_inverse_root(const Allowance& call) {
  return call.ulps(VulkanAccuracy::inverse_root_ulps);
}
double as_root(const Allowance& call) {
  // The reciprocal's ULP may be twice as large a share of it.
  return call.ulps(2 * VulkanAccuracy::inverse_root_ulps + VulkanAccuracy::divide_ulps);
}
double as_power(const Allowance& call) {
  const double logarithm = std::log2(call.x);
  if (!std::isfinite(logarithm)) return 0;
  const double exponent = call.y * logarithm;
  const double error =
      std::abs(call.y) * call.of_log(call.x, logarithm) + call.format.ulp(exponent);
  return std::abs(call.result) * (std::exp2(error) - 1) + call.ulps(call.vulkan.exp_ulps(exponent));
}
/// Vulkan promises nothing past ±π. There it gets what reducing the angle by a rounded 2π costs.
double as_sine(const Allowance& call) {
  return call.vulkan.sine_error_within_pi() +
         (std::abs(call.x) > std::numbers::pi ? 4 * call.format.ulp(call.x) : 0);
}
double as_tangent(const Allowance& call) {
  const double least_cosine = std::max(std::abs(std::cos(call.x)) - as_sine(call), 0.0);
  return as_sine(call) * (1 + std::abs(call.result)) / least_cosine +
         call.ulps(VulkanAccuracy::divide_ulps);
}
double as_arctangent(const Allowance& call) { return call.ulps(call.vulkan.arctangent_ulps()); }
/// Drivers take these from π/2, so the error does not shrink with the result.
double as_arcsine(const Allowance& call) {
  return call.vulkan.arctangent_ulps() * call.format.ulp(std::max(std::abs(call.result), 1.0));
}
double as_hyperbolic(const Allowance& call) {
  return (call.vulkan.exp_ulps(call.x) + 2) * call.format.epsilon * std::cosh(call.x);
}
double as_hyperbolic_tangent(const Allowance& call) {
  return (2 * call.vulkan.exp_ulps(call.x) + 4 + VulkanAccuracy::divide_ulps) * call.format.epsilon;
}
/// The logarithm of a sum, which cancels for a negative x or near ±1.
double as_area(const Allowance& call) {
  const double cancellation =
      std::max(call.x < 0 ? 2 * call.x * call.x : 0, 1 / std::abs(1 - call.x * call.x));
  return call.of_log(1, call.result) + 8 * call.format.epsilon * (1 + cancellation);
}

bool never(double /*x*/, double /*y*/) { return false; }
bool outside_power(double x, double y) { return x < 0 || (x == 0 && y <= 0); }
bool at_origin(double x, double y) { return x == 0 && y == 0; }

Value approximate(const Step& step, const Value& a, const Value& b, Evaluate evaluate, Allow allow,
                  IsUndefined is_undefined) {
  const Real x = real_of(a, step.to.form);
  const Real y = real_of(b, step.to.form);
  Marks marks = marks_from(step.site, a, b);
  if (is_undefined(x.rounded, y.rounded)) marks.undefine(Cause::domain, step.site);
  Real result{evaluate(x.rounded, y.rounded)};
  result.exact =
      x.exact == x.rounded && y.exact == y.rounded ? result.rounded : evaluate(x.exact, y.exact);

  // From either end of an operand's error, since a derivative says nothing beside a pole.
  const auto carry = [&](const Real& operand, double along_x, double along_y) {
    const double reach = operand.allowed();
    if (reach == 0 || !std::isfinite(result.exact)) return;
    const double above = evaluate(x.exact + along_x * reach, y.exact + along_y * reach);
    const double below = evaluate(x.exact - along_x * reach, y.exact - along_y * reach);
    if (std::isunordered(above, below)) marks.is_unstable = true;
    const double slope =
        std::fmax(std::abs(above - result.exact), std::abs(below - result.exact)) / reach;
    result.deviation += slope * operand.deviation;
    result.bias += slope * operand.bias;
  };
  carry(x, 1, 0);
  carry(y, 0, 1);
  const FloatFormat& format = step.to.form == Form::f64 ? f32_format : device_format(step);
  if (std::isfinite(x.exact) && std::isfinite(result.exact))
    result.bias +=
        allow({x.exact, y.exact, result.exact, format, {format.epsilon > f32_format.epsilon}});
  return round_result(step, result, marks, result.exact, std::abs(x.rounded) + std::abs(y.rounded));
}

template <Evaluate Function, Allow Allowed, IsUndefined Outside>
Value approximated(const Step& step, const Value& a, const Value& b, const Value&) {
  return approximate(step, a, b, Function, Allowed, Outside);
}

template <double Function(double)>
double of_first(double x, double /*y*/) {
  return Function(x);
}

template <double Function(double), Allow Allowed>
constexpr Operation unary = lanewise<approximated<of_first<Function>, Allowed, never>>;

double inverse_root(double x) { return 1 / std::sqrt(x); }
double times_power_of_two(double x, double y) {
  return std::ldexp(x, static_cast<int>(std::fmin(std::fmax(y, -4096), 4096)));
}

}  // namespace

const Operation* function_operation(GLSLstd450 function) {
  static const std::map<GLSLstd450, Operation> table{
      {GLSLstd450Exp, unary<std::exp, as_exp>},
      {GLSLstd450Exp2, unary<std::exp2, as_exp>},
      {GLSLstd450Log, unary<std::log, as_log>},
      {GLSLstd450Log2, unary<std::log2, as_log>},
      {GLSLstd450Sqrt, unary<std::sqrt, as_root>},
      {GLSLstd450InverseSqrt, unary<inverse_root, as_inverse_root>},
      {GLSLstd450Sin, unary<std::sin, as_sine>},
      {GLSLstd450Cos, unary<std::cos, as_sine>},
      {GLSLstd450Tan, unary<std::tan, as_tangent>},
      {GLSLstd450Asin, unary<std::asin, as_arcsine>},
      {GLSLstd450Acos, unary<std::acos, as_arcsine>},
      {GLSLstd450Atan, unary<std::atan, as_arctangent>},
      {GLSLstd450Sinh, unary<std::sinh, as_hyperbolic>},
      {GLSLstd450Cosh, unary<std::cosh, as_hyperbolic>},
      {GLSLstd450Tanh, unary<std::tanh, as_hyperbolic_tangent>},
      {GLSLstd450Asinh, unary<std::asinh, as_area>},
      {GLSLstd450Acosh, unary<std::acosh, as_area>},
      {GLSLstd450Atanh, unary<std::atanh, as_area>},
      {GLSLstd450Atan2, lanewise<approximated<std::atan2, as_arctangent, at_origin>>},
      {GLSLstd450Pow, lanewise<approximated<std::pow, as_power, outside_power>>},
      // Its exponent has been made a float.
      {GLSLstd450Ldexp, lanewise<approximated<times_power_of_two, as_exact, never>>}};
  return find_operation(table, function);
}

}  // namespace vkdrift::interpreter
