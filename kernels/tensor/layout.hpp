#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/tensor/tensor.hpp"

namespace vkdrift {

/// Each `lanes` consecutive elements of an axis become a new last axis. An extent that is no
/// multiple leaves spare lanes.
struct Pack {
  std::size_t axis;  ///< 0 is the last. One that the tensor lacks has an extent of 1
  std::size_t lanes;

  auto operator<=>(const Pack&) const = default;
};

/// Where a tensor's elements lie in memory, counted in elements. By default dense and row-major.
struct Layout {
  std::vector<Pack> packs;
  Shape strides;  ///< over the axes after packing; empty for row-major
  std::size_t offset = 0;

  /// As PackedLayout describes it for kernels.
  static Layout blocks_of_2x2() { return {.packs = {{1, 2}, {0, 2}}}; }

  [[nodiscard]] bool has_no_gaps() const { return strides.empty() && offset == 0; }
  [[nodiscard]] bool is_dense() const { return packs.empty() && has_no_gaps(); }
  auto operator<=>(const Layout&) const = default;
};

/// A Layout worked out for one shape.
class Places {
 public:
  Places(Shape shape, Layout layout);

  /// By an element's row-major position.
  [[nodiscard]] std::size_t of_element(std::size_t index) const;

  /// Lanes are the elements and the spare ones beside them.
  [[nodiscard]] std::size_t lanes() const { return element_count(packed_); }
  [[nodiscard]] std::size_t of_lane(std::size_t index) const;

  /// Past the last lane, and past the gap that a stride leaves behind it.
  [[nodiscard]] std::size_t end() const;
  /// The extents after packing.
  [[nodiscard]] const Shape& packed_shape() const { return packed_; }
  /// Whether two lanes share a place.
  [[nodiscard]] bool overlaps() const;

 private:
  Shape shape_;
  Shape packed_;
  Layout layout_;
};

/// Copies a tensor's elements from their places, bit for bit.
Tensor gather(std::span<const std::byte> memory, const TensorType& type, const Layout& layout);
void scatter(const Tensor& tensor, const Layout& layout, std::span<std::byte> memory);

}  // namespace vkdrift
