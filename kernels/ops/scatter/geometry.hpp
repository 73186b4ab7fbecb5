#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "kernels/ops/op.hpp"
#include "kernels/ops/problem.hpp"
#include "kernels/tensor/precision.hpp"

namespace vkdrift {

/// A scatter with its indices flattened to [updates, index rank] and its output to [slots, slice].
/// It serves both ops: `sparse_to_dense` is the one with a default.
struct ScatterGeometry {
  /// The problem must be valid.
  explicit ScatterGeometry(const Problem& problem);

  [[nodiscard]] std::size_t slot_of(const std::int32_t* indices, std::size_t update) const {
    std::size_t slot = 0;
    for (std::size_t axis = 0; axis < slot_strides.size(); ++axis) {
      slot += static_cast<std::size_t>(indices[update * slot_strides.size() + axis]) *
              slot_strides[axis];
    }
    return slot;
  }

  [[nodiscard]] std::size_t value_offset(std::size_t update, std::size_t element) const {
    return update * update_stride + element * element_stride;
  }

  bool has_default;
  std::string values_name;
  std::size_t outputs;
  std::size_t updates;
  std::size_t slice_size;
  Shape slot_strides;
  std::size_t update_stride;
  std::size_t element_stride;
};

/// The shape of the list of updates, which is that of the indices without their coordinates.
Shape update_list_shape(const Shape& indices);

/// Coordinates per update. Indices of rank 0 or 1 address the first axis.
inline std::size_t index_rank(const Shape& indices) {
  return indices.size() < 2 ? 1 : indices.back();
}

/// The format in which a scatter adds.
DType scatter_arithmetic(const Problem& problem, const Precision& precision);

std::unique_ptr<Reference> make_scatter_reference(const ReferenceRequest& request);

}  // namespace vkdrift
