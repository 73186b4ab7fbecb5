#include "kernels/tensor/strided_view.hpp"

namespace vkdrift {

std::vector<StridedView> collapse(const Shape& shape, const std::vector<Shape>& strides) {
  std::vector<StridedView> views(strides.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    bool merges = !views[0].extents.empty();
    for (std::size_t i = 0; merges && i < views.size(); ++i) {
      merges = strides[i][axis] == views[i].strides.back() * views[i].extents.back();
    }
    for (std::size_t i = 0; i < views.size(); ++i) {
      if (merges) {
        views[i].extents.back() *= shape[axis];
      } else {
        views[i].extents.push_back(shape[axis]);
        views[i].strides.push_back(strides[i][axis]);
      }
    }
  }
  for (StridedView& view : views) {
    if (view.extents.empty()) view = {.extents = {1}, .strides = {1}};
  }
  return views;
}

Shape broadcast_strides(const Shape& operand, const Shape& shape) {
  Shape strides = row_major_strides(operand);
  for (std::size_t axis = 0; axis < operand.size(); ++axis) {
    if (operand[axis] == 1) strides[axis] = 0;
  }
  strides.insert(strides.begin(), shape.size() - operand.size(), 0);
  return strides;
}

StridedView broadcast_view(const Shape& operand, const Shape& shape) {
  return collapse(shape, {broadcast_strides(operand, shape)}).front();
}

StridedView transposed_view(const Shape& shape, const std::vector<std::size_t>& axes) {
  const Shape dense = row_major_strides(shape);
  const auto reordered = [&](const Shape& list) {
    return transformed(axes, [&](std::size_t axis) { return list[axis]; });
  };
  return collapse(reordered(shape), {reordered(dense)}).front();
}

}  // namespace vkdrift
