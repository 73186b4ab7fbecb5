#pragma once

#include <memory>

#include "kernels/ops/op.hpp"

namespace vkdrift {

/// x as [batches, heads, tokens, dim], in which each row's first `pairs` pairs turn.
struct RopeGeometry {
  /// Throws InvalidProblem.
  explicit RopeGeometry(const Problem& problem);

  [[nodiscard]] std::size_t rows() const { return batches * heads * tokens; }
  /// The place of a row's position, or that of its row of the tables.
  [[nodiscard]] std::size_t token_of(std::size_t row) const {
    return row / tokens / heads * batch_stride + row % tokens;
  }
  [[nodiscard]] std::size_t first_of(std::size_t pair) const {
    return pair * (interleaved ? 2 : 1);
  }
  [[nodiscard]] std::size_t second_of(std::size_t pair) const {
    return interleaved ? 2 * pair + 1 : pair + pairs;
  }

  std::size_t batches = 0;
  std::size_t heads = 0;
  std::size_t tokens = 0;
  std::size_t dim = 0;
  std::size_t pairs = 0;
  std::size_t batch_stride = 0;  ///< in tokens; 0 where all batches have the same positions
  double base;
  bool interleaved;
  bool has_tables;  ///< of cosines and sines, in place of positions
};

std::unique_ptr<Reference> make_rope_reference(const ReferenceRequest& request);

/// Binds x, the result, and then the positions or the two tables.
HostCall rope_call(const RopeGeometry& geometry, bool angles_in_half);

}  // namespace vkdrift
