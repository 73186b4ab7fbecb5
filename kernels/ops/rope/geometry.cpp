#include "kernels/ops/rope/geometry.hpp"

#include <fmt/core.h>

namespace vkdrift {
namespace {

void check_sources(const Problem& problem) {
  const auto has = [&](const char* name) { return problem.inputs.contains(name); };
  if (has("cos") != has("sin") || has("cos") == has("positions"))
    throw InvalidProblem("inputs", R"(give either "positions", or both "cos" and "sin")");
  if (has("cos") && problem.attrs.contains("base"))
    throw InvalidProblem("attrs.base", R"("cos" and "sin" already hold the angles; remove it)");
  if (has("positions") && !is_integer(problem.inputs.at("positions").dtype))
    throw InvalidProblem("inputs.positions", "positions are whole numbers; make the dtype i32");
}

std::size_t rotary_dim_of(const Problem& problem, std::size_t dim) {
  const auto* given = problem.attr<std::int64_t>("rotary_dim");
  if (given == nullptr && dim % 2 != 0)
    throw InvalidProblem(
        "inputs.x",
        fmt::format(R"(its last axis of {} does not split into pairs; give an even "rotary_dim")",
                    dim));
  if (given == nullptr) return dim;
  if (*given < 2 || *given % 2 != 0 || std::cmp_greater(*given, dim))
    throw InvalidProblem("attrs.rotary_dim",
                         fmt::format("write an even number from 2 to x's last axis, {}", dim));
  return static_cast<std::size_t>(*given);
}

}  // namespace

RopeGeometry::RopeGeometry(const Problem& problem)
    : base(problem.real("base", 10000)),
      interleaved(problem.flag("interleaved")),
      has_tables(problem.inputs.contains("cos")) {
  const Shape& x = four_axes_of(problem, "x", "[batch, heads, seq, dim]");
  check_sources(problem);
  std::tie(batches, heads, tokens, dim) = std::tuple(x[0], x[1], x[2], x[3]);
  pairs = rotary_dim_of(problem, dim) / 2;
  if (!(base >= 1 && base <= 1e30)) throw InvalidProblem("attrs.base", "it must be from 1 to 1e30");

  const std::string source = has_tables ? "cos" : "positions";
  const Shape& given = problem.inputs.at(source).shape;
  const Shape shared = has_tables ? Shape{tokens, pairs} : Shape{tokens};
  const auto in_batches = [&](std::size_t count) {
    Shape shape{count};
    append(shape, shared);
    return shape;
  };
  if (!is_one_of(given, {shared, in_batches(1), in_batches(batches)}))
    throw InvalidProblem(
        "inputs." + source,
        fmt::format("its shape is {}; for this x it must be {} or {}", format_shape(given),
                    format_shape(in_batches(batches)), format_shape(shared)));
  if (has_tables && problem.inputs.at("sin").shape != given)
    throw InvalidProblem("inputs.sin",
                         fmt::format("give it the shape of cos, {}", format_shape(given)));
  batch_stride = given == in_batches(batches) ? tokens : 0;
}

}  // namespace vkdrift
