#include "kernels/ops/unary/formula.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace vkdrift {

namespace {

// The references share no code with the CPU's kernels, so that a slip in either shows. In f64 the
// definitions serve as they stand, where f32 needs forms that cannot overflow.

double exact_rsqrt(double x) { return 1 / std::sqrt(x); }
double exact_sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
/// From 40 on, the rest is below half an ULP of x.
double exact_softplus(double x) { return x > 40 ? x : std::log1p(std::exp(x)); }
double exact_gelu(double x) {
  const double share = std::erfc(-x * std::sqrt(0.5)) / 2;
  return share == 0 ? 0 : x * share;
}
double times_sigmoid(double x, double gate) {
  const double share = exact_sigmoid(gate);
  return share == 0 ? 0 : x * share;
}
double exact_silu(double x) { return times_sigmoid(x, x); }
/// (1 + tanh v) / 2 is the sigmoid of 2v, which does not cancel.
double gelu_gate(double x) { return std::sqrt(8 / std::numbers::pi) * (x + 0.044715 * x * x * x); }
double exact_gelu_tanh(double x) { return times_sigmoid(x, gelu_gate(x)); }

// Past these limits the results are 0 in f32.
double gelu_tail(double x) { return x < 0 ? 2 * std::min(x * x, 225.0) : 0; }
double gelu_tanh_tail(double x) { return x < 0 ? 5 * std::min(-gelu_gate(x), 110.0) : 0; }

float cpu_rsqrt(float x) { return 1 / sqrtf(x); }
float cpu_sigmoid(float x) {
  const float small = expf(-std::abs(x));
  return (x < 0 ? small : 1) / (1 + small);
}
float cpu_softplus(float x) { return (x < 0 ? 0 : x) + log1pf(expf(-std::abs(x))); }
float cpu_gelu(float x) { return x < -40 ? 0 : x * (erfcf(-x / std::numbers::sqrt2_v<float>) / 2); }
/// x times the sigmoid of `gate`. The exponential comes in two factors, since it is subnormal
/// before the product is.
float cpu_gated(float x, float gate) {
  if (gate < -120) return 0;
  if (gate < -40) return x * expf(gate / 2) * expf(gate / 2);
  return x / (1 + expf(-gate));
}
float cpu_silu(float x) { return cpu_gated(x, x); }
float cpu_gelu_tanh(float x) { return cpu_gated(x, x * (1.59576912F + 0.0713548163F * (x * x))); }

float tanh_from_exp(float x) { return (std::exp(2 * x) - 1) / (std::exp(2 * x) + 1); }
float gelu_from_exp(float x) {
  return 0.5F * x * (1 + tanh_from_exp(0.7978846F * (x + 0.044715F * x * x * x)));
}
float softplus_from_exp(float x) { return std::log(1 + std::exp(x)); }

constexpr UnaryFormula gelu_tanh{.name = "gelu_tanh",
                                 .exact = exact_gelu_tanh,
                                 .on_cpu = cpu_gelu_tanh,
                                 .ulps = 10,
                                 .from_exp = gelu_from_exp,
                                 .tail_ulps = gelu_tanh_tail};

constexpr auto formulas = std::to_array<UnaryFormula>({
    {"exp", "e to the power x", std::exp, expf, 3, true},
    {"expm1", "exp(x) - 1, exact near 0", std::expm1, expm1f, 4},
    {"log", "the natural logarithm", std::log, logf, 3, true},
    {"log1p", "log(1 + x), exact near 0", std::log1p, log1pf, 4},
    {"sqrt", "the square root", std::sqrt, sqrtf, 3},
    {"rsqrt", "1 / sqrt(x)", exact_rsqrt, cpu_rsqrt, 3},
    {"sin", "the sine, of any angle", std::sin, sinf, 4, true},
    {"cos", "the cosine, of any angle", std::cos, cosf, 4, true},
    {"tanh", "the hyperbolic tangent", std::tanh, tanhf, 6, true, tanh_from_exp},
    {"sigmoid", "1 / (1 + exp(-x))", exact_sigmoid, cpu_sigmoid, 6},
    {"softplus", "log(1 + exp(x))", exact_softplus, cpu_softplus, 6, false, softplus_from_exp},
    {"erf", "the error function", std::erf, erff, 4},
    {"gelu", "x times the normal distribution's share below x", exact_gelu, cpu_gelu, 12, false,
     gelu_from_exp, gelu_tail, &gelu_tanh},
    {"silu", "x / (1 + exp(-x))", exact_silu, cpu_silu, 8},
});

}  // namespace

std::span<const UnaryFormula> unary_formulas() { return formulas; }

}  // namespace vkdrift
