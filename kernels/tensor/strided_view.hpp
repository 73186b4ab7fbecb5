#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "kernels/tensor/shape.hpp"

namespace vkdrift {

/// Maps the positions of a row-major walk onto offsets in a source: a broadcast, a transposition
/// or a plain copy. Axes are listed innermost first, and there is at least one.
struct StridedView {
  Shape extents;
  Shape strides;

  [[nodiscard]] std::size_t count() const { return element_count(extents); }

  [[nodiscard]] std::size_t offset(std::size_t position) const {
    std::size_t result = 0;
    for (std::size_t axis = 0; axis + 1 < extents.size(); ++axis) {
      result += position % extents[axis] * strides[axis];
      position /= extents[axis];
    }
    return result + position * strides.back();
  }

  /// Calls `visit(done, offset, length)` for each stretch of the innermost axis in a range of
  /// positions, where `done` counts the positions before it. A stretch steps by `strides[0]`.
  template <typename Visit>
  void for_each_run(std::size_t first, std::size_t length, Visit visit) const {
    for (std::size_t done = 0; done < length;) {
      const std::size_t position = first + done;
      const std::size_t run = std::min(length - done, extents[0] - position % extents[0]);
      visit(done, offset(position), run);
      done += run;
    }
  }
};

/// Views that walk `shape` together, one for each list of strides (outermost first, like `shape`).
/// Axes are merged wherever every view allows it, so all the views get the same extents.
std::vector<StridedView> collapse(const Shape& shape, const std::vector<Shape>& strides);

/// The strides that read a dense `operand` as if it had been broadcast to `shape`.
Shape broadcast_strides(const Shape& operand, const Shape& shape);

StridedView broadcast_view(const Shape& operand, const Shape& shape);

/// Walks a dense tensor with its axes in another order.
StridedView transposed_view(const Shape& shape, const std::vector<std::size_t>& axes);

}  // namespace vkdrift
