#include "kernels/tensor/layout.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <stdexcept>
#include <utility>

namespace vkdrift {

Places::Places(Shape shape, Layout layout) : shape_(std::move(shape)), layout_(std::move(layout)) {
  for (const Pack& pack : layout_.packs) {
    if (pack.axis >= shape_.size()) shape_.insert(shape_.begin(), pack.axis + 1 - shape_.size(), 1);
  }
  packed_ = shape_;
  for (const Pack& pack : layout_.packs) {
    std::size_t& extent = packed_[shape_.size() - 1 - pack.axis];
    extent = ceil_div(extent, pack.lanes);
    packed_.push_back(pack.lanes);
  }
  if (layout_.strides.empty()) layout_.strides = row_major_strides(packed_);
  if (layout_.strides.size() != packed_.size())
    throw std::logic_error("a layout needs a stride for each axis");
}

std::size_t Places::of_element(std::size_t index) const {
  const std::size_t rank = shape_.size();
  std::size_t place = layout_.offset;
  for (std::size_t axis = rank; axis-- > 0; index /= shape_[axis]) {
    std::size_t coordinate = index % shape_[axis];
    for (std::size_t i = 0; i < layout_.packs.size(); ++i) {
      if (layout_.packs[i].axis != rank - 1 - axis) continue;
      place += coordinate % packed_[rank + i] * layout_.strides[rank + i];
      coordinate /= packed_[rank + i];
    }
    place += coordinate * layout_.strides[axis];
  }
  return place;
}

std::size_t Places::of_lane(std::size_t index) const {
  std::size_t place = layout_.offset;
  for (std::size_t axis = packed_.size(); axis-- > 0; index /= packed_[axis])
    place += index % packed_[axis] * layout_.strides[axis];
  return place;
}

std::size_t Places::end() const {
  if (lanes() == 0) return 0;
  std::size_t end = of_lane(lanes() - 1) + 1;
  for (std::size_t axis = 0; axis < packed_.size(); ++axis)
    end = std::max(end, layout_.offset + packed_[axis] * layout_.strides[axis]);
  return end;
}

bool Places::overlaps() const {
  std::multimap<std::size_t, std::size_t> extents_by_stride;
  for (std::size_t axis = 0; axis < packed_.size(); ++axis)
    extents_by_stride.emplace(layout_.strides[axis], packed_[axis]);
  // Nearly always each axis steps over all the narrower ones.
  std::size_t reach = 0;
  const bool is_nested = std::ranges::all_of(extents_by_stride, [&](const auto& axis) {
    return axis.second < 2 ||
           axis.first > std::exchange(reach, reach + axis.first * (axis.second - 1));
  });
  std::vector<bool> is_taken(is_nested ? 0 : end());
  for (std::size_t lane = 0; !is_nested && lane < lanes(); ++lane) {
    if (is_taken[of_lane(lane)]) return true;
    is_taken[of_lane(lane)] = true;
  }
  return false;
}

Tensor gather(std::span<const std::byte> memory, const TensorType& type, const Layout& layout) {
  Tensor tensor(type);
  if (layout.is_dense()) {
    std::ranges::copy(memory.first(type.byte_size()), tensor.bytes().begin());
    return tensor;
  }
  const Places places(type.shape, layout);
  const std::size_t size = size_of(type.dtype);
  for (std::size_t i = 0; i < tensor.count(); ++i)
    std::memcpy(&tensor.bytes()[i * size], &memory[places.of_element(i) * size], size);
  return tensor;
}

void scatter(const Tensor& tensor, const Layout& layout, std::span<std::byte> memory) {
  // Blocks lie only so, and have no single elements to move.
  if (layout.is_dense()) {
    std::ranges::copy(tensor.bytes(), memory.begin());
    return;
  }
  const Places places(tensor.shape(), layout);
  const std::size_t size = size_of(tensor.dtype());
  for (std::size_t i = 0; i < tensor.count(); ++i)
    std::memcpy(&memory[places.of_element(i) * size], &tensor.bytes()[i * size], size);
}

}  // namespace vkdrift
