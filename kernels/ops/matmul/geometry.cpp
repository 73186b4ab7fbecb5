#include "kernels/ops/matmul/geometry.hpp"

#include <fmt/core.h>

namespace vkdrift {
namespace {

const Shape& matrix_shape(const Problem& problem, const std::string& name) {
  const Shape& shape = problem.inputs.at(name).shape;
  if (shape.size() < 2) {
    throw InvalidProblem(
        "inputs." + name,
        fmt::format("shape {} is no matrix; give it two axes or more, as in [1, n]",
                    format_shape(shape)));
  }
  return shape;
}

Shape batch_part(const Shape& shape) { return {shape.begin(), shape.end() - 2}; }

}  // namespace

MatmulGeometry::MatmulGeometry(const Problem& problem)
    : transpose_a(problem.flag("transpose_a")),
      transpose_b(problem.flag("transpose_b")),
      has_bias(problem.inputs.contains("bias")),
      activation(static_cast<Activation>(problem.integer("activation"))) {
  const Shape& a_shape = matrix_shape(problem, "a");
  const Shape& b_shape = matrix_shape(problem, "b");
  if (const DType weights = problem.inputs.at("b").dtype; is_quantised(weights) && !transpose_b)
    throw InvalidProblem(
        "inputs.b",
        fmt::format(R"(the blocks of {} lie along the sums, so b is [n, k]; set "transpose_b")",
                    name_of(weights)));
  m = a_shape.rbegin()[transpose_a ? 0 : 1];
  k = a_shape.rbegin()[transpose_a ? 1 : 0];
  n = b_shape.rbegin()[transpose_b ? 1 : 0];
  if (const std::size_t rows = b_shape.rbegin()[transpose_b ? 0 : 1]; rows != k) {
    throw InvalidProblem(
        "inputs.b",
        fmt::format(
            "a gives sums of {} terms and b of {}; mend a shape, transpose_a or transpose_b", k,
            rows));
  }
  const auto batch = broadcast(batch_part(a_shape), batch_part(b_shape));
  if (!batch) {
    throw InvalidProblem(
        "inputs.b",
        fmt::format(
            "batch axes {} do not broadcast with a's {}; each pair must be equal or hold a 1",
            format_shape(batch_part(b_shape)), format_shape(batch_part(a_shape))));
  }
  output = {.dtype = DType::i32, .shape = *batch};
  output.shape.insert(output.shape.end(), {m, n});
  for (const auto& input : problem.inputs) output.dtype = promote(output.dtype, input.second.dtype);
  const Shape bias_shape = has_bias ? problem.inputs.at("bias").shape : Shape{};
  if (broadcast(bias_shape, output.shape) != output.shape) {
    throw InvalidProblem(
        "inputs.bias", fmt::format("shape {} does not broadcast to the product's {}; use [{}], say",
                                   format_shape(bias_shape), format_shape(output.shape), n));
  }
  const Shape bias_strides = broadcast_strides(bias_shape, output.shape);
  const auto views = collapse(
      *batch, {batch_part(broadcast_strides(a_shape, output.shape)),
               batch_part(broadcast_strides(b_shape, output.shape)), batch_part(bias_strides)});
  a = {views[0], transpose_a ? 1 : k, transpose_a ? m : 1};
  b = {views[1], transpose_b ? 1 : n, transpose_b ? k : 1};
  bias = {views[2], bias_strides.rbegin()[1], bias_strides.back()};
}

DType matmul_arithmetic(const Problem& problem, const Precision& precision) {
  if (!is_float(problem.output().dtype)) return DType::i32;
  const bool has_integers = std::ranges::any_of(
      problem.inputs, [](const auto& input) { return is_integer(input.second.dtype); });
  return has_integers ? DType::f32 : precision.arithmetic;
}

}  // namespace vkdrift
