#pragma once

#include <cstddef>

#include "kernels/tensor/shape.hpp"

namespace vkdrift {

/// The 2×2 block layout. A texel holds the top-left, top-right, bottom-left and bottom-right of a
/// block of the last two axes. Odd extents round up in each batch, and a vector is one row.
struct PackedLayout {
  static constexpr std::size_t lanes = 4;

  explicit PackedLayout(Shape shape);

  [[nodiscard]] std::size_t texel_rows() const { return ceil_div(rows, 2); }
  [[nodiscard]] std::size_t texel_columns() const { return ceil_div(columns, 2); }
  [[nodiscard]] std::size_t texel_count() const { return element_count(texel_shape()); }

  /// The batch axes, then the texel rows and columns.
  [[nodiscard]] Shape texel_shape() const;

  /// Whether each element of a reshaped tensor keeps its texel and its lane.
  [[nodiscard]] bool coincides_with(const PackedLayout& other) const;

  /// An element's place among the lanes, from its row-major position.
  [[nodiscard]] std::size_t lane_of(std::size_t element) const;

  Shape batch;
  std::size_t rows = 1;
  std::size_t columns = 1;
};

}  // namespace vkdrift
