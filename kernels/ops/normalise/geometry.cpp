#include "kernels/ops/normalise/geometry.hpp"

#include <fmt/core.h>

namespace vkdrift {

namespace {

std::size_t stride_of(const Problem& problem, const std::string& name, std::size_t extent) {
  const auto given = problem.inputs.find(name);
  if (given == problem.inputs.end()) return 0;
  const TensorType& type = given->second;
  if (type.count() == 1) return 0;
  if (type.count() == extent && type.shape.back() == extent) return 1;
  throw InvalidProblem(
      "inputs." + name,
      fmt::format("its shape is {}; it must be [{}], like x's last axis, or hold one value",
                  format_shape(type.shape), extent));
}

}  // namespace

LineGeometry::LineGeometry(const Problem& problem) {
  const Shape& shape = problem.inputs.at("x").shape;
  const auto rank = std::ssize(shape);
  if (rank == 0)
    throw InvalidProblem("inputs.x", "a scalar has no axis to normalise; give it the shape [1]");
  const auto* given_axis = problem.attr<std::int64_t>("axis");
  const std::int64_t named = given_axis != nullptr ? *given_axis : -1;
  if (named < -rank || named >= rank)
    throw InvalidProblem("attrs.axis", fmt::format("x has no axis {}; write one from {} to {}",
                                                   named, -rank, rank - 1));
  const auto axis = shape.begin() + (named < 0 ? named + rank : named);
  extent = *axis;
  inner = element_count({axis + 1, shape.end()});
  lines = extent == 0 ? 0 : element_count(shape) / extent;

  epsilon = problem.real("epsilon", epsilon);
  if (epsilon != 0 && (epsilon < 1e-30 || epsilon > 1e30))
    throw InvalidProblem("attrs.epsilon", "it must be 0, or from 1e-30 to 1e30");
  scale_stride = stride_of(problem, "scale", extent);
  bias_stride = stride_of(problem, "bias", extent);
}

}  // namespace vkdrift
