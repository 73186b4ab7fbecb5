#include "kernels/tensor/packed_layout.hpp"

namespace vkdrift {

PackedLayout::PackedLayout(Shape shape) : batch(std::move(shape)) {
  for (std::size_t* extent : {&columns, &rows}) {
    if (batch.empty()) break;
    *extent = batch.back();
    batch.pop_back();
  }
}

bool PackedLayout::coincides_with(const PackedLayout& other) const {
  if (texel_count() == 0) return true;
  if (columns == other.columns) return rows == other.rows || (rows % 2 == 0 && other.rows % 2 == 0);
  return rows == 1 && other.rows == 1 && columns % 2 == 0 && other.columns % 2 == 0;
}

std::size_t PackedLayout::lane_of(std::size_t element) const {
  const std::size_t column = element % columns;
  const std::size_t row = element / columns % rows;
  const std::size_t texel_row = element / columns / rows * texel_rows() + row / 2;
  return (texel_row * texel_columns() + column / 2) * lanes + row % 2 * 2 + column % 2;
}

Shape PackedLayout::texel_shape() const {
  Shape shape = batch;
  shape.push_back(texel_rows());
  shape.push_back(texel_columns());
  return shape;
}

}  // namespace vkdrift
