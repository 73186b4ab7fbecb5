#include "kernels/tensor/packed_layout.hpp"

namespace vkdrift {

PackedLayout::PackedLayout(const Shape& shape) : batch(shape) {
  for (std::size_t* extent : {&columns, &rows}) {
    if (batch.empty()) break;
    *extent = batch.back();
    batch.pop_back();
  }
}

Shape PackedLayout::texel_shape() const {
  Shape shape = batch;
  shape.push_back(texel_rows());
  shape.push_back(texel_columns());
  return shape;
}

}  // namespace vkdrift
