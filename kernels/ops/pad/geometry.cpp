#include "kernels/ops/pad/geometry.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vkdrift {

PadGeometry::PadGeometry(const Problem& problem)
    : is_gradient(problem.inputs.contains("dy")),
      shift(static_cast<std::size_t>(problem.integer("mode"))) {
  const Shape& shape = problem.inputs.at(input_name()).shape;
  const Integers& paddings = *problem.attr<Integers>("paddings");
  const auto invalid = [](const std::string& message) {
    return InvalidProblem("attrs.paddings", message);
  };
  if (paddings.size() != 2 * shape.size()) {
    throw invalid(fmt::format("{} pairs for {} of shape {}; give one [before, after] per axis",
                              paddings.size() / 2, input_name(), format_shape(shape)));
  }
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (paddings[2 * axis] < 0 || paddings[2 * axis + 1] < 0)
      throw invalid("a padding is negative; use 0 or more");
    PadAxis own{.size = shape[axis],
                .before = static_cast<std::size_t>(paddings[2 * axis]),
                .after = static_cast<std::size_t>(paddings[2 * axis + 1])};
    if (is_gradient) own.size -= std::min(own.size, own.before + own.after);
    const std::size_t widest = std::max<std::size_t>(own.size + shift, 1) - 1;
    if (std::max(own.before, own.after) > widest) {
      throw invalid(fmt::format(
          "axis {} has {} elements{}, so '{}' can pad it by at most {}; pad less", axis, own.size,
          is_gradient ? " inside its padding" : "", pad_mode_names[shift], widest));
    }
    axes.push_back(own);
  }
}

Shape PadGeometry::source_shape() const {
  Shape shape;
  for (std::size_t axis = axes.size(); axis-- > 0;) shape.push_back(source_extent(axis));
  return shape;
}

Shape PadGeometry::result_shape() const {
  PadGeometry reverse = *this;
  reverse.is_gradient = !is_gradient;
  return reverse.source_shape();
}

PadGeometry PadGeometry::collapsed(std::size_t kept) const {
  PadGeometry result = *this;
  result.axes.clear();
  for (const PadAxis& axis : axes) {
    if (result.axes.size() > kept && !axis.is_padded() && !result.axes.back().is_padded()) {
      result.axes.back().size *= axis.size;
    } else {
      result.axes.push_back(axis);
    }
  }
  result.axes.resize(std::max(result.axes.size(), kept + 1));
  return result;
}

}  // namespace vkdrift
