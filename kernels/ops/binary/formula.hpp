#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "kernels/ops/problem.hpp"
#include "kernels/tensor/precision.hpp"

namespace vkdrift {

enum class BinaryKind : std::uint8_t {
  add,
  sub,
  mul,
  div,
  floor_div,
  mod,
  pow,
  minimum,
  maximum,
  squared_difference,
  atan2,
  prelu,
  elu_grad,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  logical_and,
  logical_or
};

enum class ResultType : std::uint8_t { promoted, real, boolean };

struct BinaryFormula {
  BinaryKind kind;
  std::string_view name;  ///< the shaders' function is this after "op_"
  ResultType result;
  std::string_view summary;

  /// f32 or i32: what the operands are upcast to.
  [[nodiscard]] DType operand_type(const Problem& problem) const {
    if (result == ResultType::real) return DType::f32;
    return promote(problem.inputs.at("a").dtype, problem.inputs.at("b").dtype);
  }

  [[nodiscard]] DType arithmetic(const Problem& problem, const Precision& precision) const {
    if (operand_type(problem) == DType::i32) return DType::i32;
    return precision.float_arithmetic({problem.inputs.at("a").dtype, problem.inputs.at("b").dtype});
  }
};

inline constexpr auto binary_formulas = [] {
  using enum BinaryKind;
  using enum ResultType;
  return std::to_array<BinaryFormula>({
      {add, "add", promoted, "a + b"},
      {sub, "sub", promoted, "a - b"},
      {mul, "mul", promoted, "a * b"},
      {div, "div", real, "a / b"},
      {floor_div, "floor_div", promoted, "a / b, rounded down"},
      {mod, "mod", promoted, "the remainder of floor_div, with the sign of b"},
      {pow, "pow", promoted, "a to the power b, as in C99"},
      {minimum, "minimum", promoted, "the smaller one; NaN propagates"},
      {maximum, "maximum", promoted, "the larger one; NaN propagates"},
      {squared_difference, "squared_difference", promoted, "(a - b) * (a - b)"},
      {atan2, "atan2", real, "the angle of the point (b, a)"},
      {prelu, "prelu", real, "a < 0 ? a * b : a"},
      {elu_grad, "elu_grad", promoted, "b >= 0 ? a : a * (b + 1), for dy in a and y in b"},
      {equal, "equal", boolean, "a == b"},
      {not_equal, "not_equal", boolean, "a != b"},
      {less, "less", boolean, "a < b"},
      {less_equal, "less_equal", boolean, "a <= b"},
      {greater, "greater", boolean, "a > b"},
      {greater_equal, "greater_equal", boolean, "a >= b"},
      {logical_and, "logical_and", boolean, "both are nonzero"},
      {logical_or, "logical_or", boolean, "either is nonzero"},
  });
}();

}  // namespace vkdrift
