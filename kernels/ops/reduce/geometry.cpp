#include "kernels/ops/reduce/geometry.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vkdrift {
namespace {

/// Axes of extent 1 are nowhere in memory, so they cannot split the reduced ones.
std::optional<std::size_t> inner_extent(const Shape& shape, const std::vector<bool>& reduced) {
  std::size_t inner = 1;
  bool seen_reduced = false;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    if (reduced[axis] && inner != 1) return std::nullopt;
    seen_reduced = seen_reduced || reduced[axis];
    if (seen_reduced && !reduced[axis]) inner *= shape[axis];
  }
  return inner;
}

}  // namespace

std::vector<bool> reduced_axes(const Reduction& reduction, const Problem& problem) {
  const Shape& shape = problem.inputs.at("x").shape;
  const bool takes_one = reduction.fold == Fold::position;
  const Integers one{takes_one ? problem.integer("axis") : 0};
  const Integers* axes = takes_one ? &one : problem.attr<Integers>("axis");
  std::vector<bool> reduced(shape.size(), axes == nullptr);
  if (axes == nullptr) return reduced;

  const auto rank = static_cast<std::int64_t>(shape.size());
  for (const std::int64_t given : *axes) {
    if (given < -rank || given >= rank) {
      const std::string cure = rank > 0 ? fmt::format("use {} to {}", -rank, rank - 1)
                                        : (takes_one ? "give x an axis" : "leave it out");
      throw InvalidProblem("attrs.axis", fmt::format("x has shape {} and no axis {}; {}",
                                                     format_shape(shape), given, cure));
    }
    const auto axis = static_cast<std::size_t>(given < 0 ? given + rank : given);
    if (reduced[axis]) {
      throw InvalidProblem("attrs.axis", fmt::format("axis {} is named twice; drop one", axis));
    }
    reduced[axis] = true;
  }
  return reduced;
}

ReduceGeometry::ReduceGeometry(const Reduction& reduction, const Problem& problem) {
  const Shape& shape = problem.inputs.at("x").shape;
  const std::vector<bool> reduced = reduced_axes(reduction, problem);
  std::vector<std::size_t> order;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    order.push_back(axis);
    (reduced[axis] ? length : outputs) *= shape[axis];
  }
  std::ranges::stable_partition(order, [&](std::size_t axis) { return !reduced[axis]; });
  rows = transposed_view(shape, order);
  inner = inner_extent(shape, reduced);
}

}  // namespace vkdrift
