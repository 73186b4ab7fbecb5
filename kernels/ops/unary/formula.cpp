#include "kernels/ops/unary/formula.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace vkdrift {

namespace {

// The references are the C library's functions in f64, and the CPU's kernels its f32 ones.

template <typename T>
T sigmoid(T x) {
  const T small = std::exp(-std::abs(x));
  return (x < 0 ? small : 1) / (1 + small);
}

template <typename T>
T softplus(T x) {
  return (x < 0 ? 0 : x) + std::log1p(std::exp(-std::abs(x)));
}

template <typename T>
T gelu(T x) {
  return x < -40 ? 0 : x * (std::erfc(-x / std::numbers::sqrt2_v<T>) / 2);
}

float tanh_from_exp(float x) { return (std::exp(2 * x) - 1) / (std::exp(2 * x) + 1); }
float gelu_from_exp(float x) {
  return 0.5F * x * (1 + tanh_from_exp(0.7978846F * (x + 0.044715F * x * x * x)));
}
float softplus_from_exp(float x) { return std::log(1 + std::exp(x)); }

template <typename Function>
constexpr UnaryFormula formula(std::string_view name, std::string_view summary, Function function,
                               double ulps, bool has_builtin = false,
                               float (*from_exp)(float) = nullptr) {
  return {name, summary, function, function, ulps, has_builtin, from_exp};
}

constexpr std::array formulas{
    formula(
        "exp", "e to the power x", [](auto x) { return std::exp(x); }, 3, true),
    formula(
        "expm1", "exp(x) - 1, exact near 0", [](auto x) { return std::expm1(x); }, 4),
    formula(
        "log", "the natural logarithm", [](auto x) { return std::log(x); }, 3, true),
    formula(
        "log1p", "log(1 + x), exact near 0", [](auto x) { return std::log1p(x); }, 4),
    formula(
        "sqrt", "the square root", [](auto x) { return std::sqrt(x); }, 3),
    formula(
        "rsqrt", "1 / sqrt(x)", [](auto x) { return 1 / std::sqrt(x); }, 3),
    formula(
        "sin", "the sine, of any angle", [](auto x) { return std::sin(x); }, 4, true),
    formula(
        "cos", "the cosine, of any angle", [](auto x) { return std::cos(x); }, 4, true),
    formula(
        "tanh", "the hyperbolic tangent", [](auto x) { return std::tanh(x); }, 6, true,
        tanh_from_exp),
    formula(
        "sigmoid", "1 / (1 + exp(-x))", [](auto x) { return sigmoid(x); }, 6),
    formula(
        "softplus", "log(1 + exp(x))", [](auto x) { return softplus(x); }, 6, false,
        softplus_from_exp),
    formula(
        "erf", "the error function", [](auto x) { return std::erf(x); }, 4),
    formula(
        "gelu", "x times the normal distribution's share below x", [](auto x) { return gelu(x); },
        12, false, gelu_from_exp),
};

}  // namespace

std::span<const UnaryFormula> unary_formulas() { return formulas; }

}  // namespace vkdrift
