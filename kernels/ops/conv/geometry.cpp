#include "kernels/ops/conv/geometry.hpp"

#include <fmt/core.h>

namespace vkdrift {
namespace {

/// Shaders keep coordinates in 32 bits.
constexpr std::int64_t largest_step = 1 << 20;

/// `count` numbers from `least` up, or for a list without pairs one that serves both axes.
Shape numbers_of(const Problem& problem, const std::string& name, std::size_t count,
                 std::int64_t least, std::string_view form) {
  const auto* given = problem.attr<Integers>(name);
  Integers values = given != nullptr ? *given : Integers(count, least);
  if (values.size() == 1) values.resize(count, values[0]);
  if (values.size() != count) throw InvalidProblem("attrs." + name, fmt::format("write {}", form));
  if (std::ranges::any_of(values,
                          [=](auto value) { return value < least || value > largest_step; }))
    throw InvalidProblem("attrs." + name,
                         fmt::format("each must be from {} to {}", least, largest_step));
  return {values.begin(), values.end()};
}

ConvAxis axis_of(const Problem& problem, std::size_t axis, std::size_t input, std::size_t window) {
  const Shape paddings = numbers_of(problem, "paddings", 4, 0, "[[top, bottom], [left, right]]");
  ConvAxis result{.input = input,
                  .window = window,
                  .stride = numbers_of(problem, "strides", 2, 1, "[down, across]")[axis],
                  .dilation = numbers_of(problem, "dilations", 2, 1, "[down, across]")[axis],
                  .before = paddings[2 * axis]};
  if (window == 0) throw InvalidProblem("inputs.w", "its window is empty; make it at least 1 by 1");
  const std::size_t padded = input + result.before + paddings[2 * axis + 1];
  const std::size_t span = (window - 1) * result.dilation + 1;
  if (span > padded)
    throw InvalidProblem(
        "inputs.w",
        fmt::format(
            R"(its window spans {} {}, and x with its padding has {}; check "layout", or pad more)",
            span, axis == 0 ? "rows" : "columns", padded));
  result.output = (padded - span) / result.stride + 1;
  return result;
}

}  // namespace

ConvGeometry::ConvGeometry(const Problem& problem)
    : channels_last(problem.integer("layout") == 1),
      has_bias(problem.inputs.contains("bias")),
      activation(static_cast<Activation>(problem.integer("activation"))) {
  const Shape& x = four_axes_of(problem, "x", channels_last ? "[n, h, w, c]" : "[n, c, h, w]");
  const Shape& w = four_axes_of(
      problem, "w", channels_last ? "[m, kh, kw, c / groups]" : "[m, c / groups, kh, kw]");
  const std::size_t depth = channels_last ? 3 : 1;
  const std::size_t height = channels_last ? 1 : 2;
  if (const auto* given = problem.attr<std::int64_t>("groups")) {
    if (*given < 1 || x[depth] % *given != 0 || w[0] % *given != 0)
      throw InvalidProblem(
          "attrs.groups",
          fmt::format("it must divide x's {} channels and w's {} filters", x[depth], w[0]));
    groups = static_cast<std::size_t>(*given);
  }
  images = x[0];
  channels = x[depth] / groups;
  filters = w[0] / groups;
  if (w[depth] != channels)
    throw InvalidProblem(
        "inputs.w",
        fmt::format(
            R"(its filters have {} channels, and x has {} in each group; mend a shape, "groups" or "layout")",
            w[depth], channels));
  if (has_bias && problem.inputs.at("bias").shape != Shape{w[0]})
    throw InvalidProblem("inputs.bias",
                         fmt::format("give it one value for each filter, [{}]", w[0]));
  rows = axis_of(problem, 0, x[height], w[height]);
  columns = axis_of(problem, 1, x[height + 1], w[height + 1]);
  output = {DType::f32, channels_last ? Shape{images, rows.output, columns.output, w[0]}
                                      : Shape{images, w[0], rows.output, columns.output}};
}

}  // namespace vkdrift
