#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "kernels/ops/op.hpp"

namespace vkdrift {

enum class Causal : std::uint8_t { none, top_left, bottom_right };

inline constexpr std::array<std::string_view, 3> causal_names{"none", "top-left", "bottom-right"};

/// A group is one head of k and v in one batch. Its rows are the queries of all heads that read
/// it, which lie together in q and in the output. Rows count through all groups.
struct AttentionGeometry {
  /// Throws InvalidProblem.
  explicit AttentionGeometry(const Problem& problem);

  [[nodiscard]] std::size_t rows() const { return groups * group_rows; }

  /// How many keys, from the first on, causality leaves to a row.
  [[nodiscard]] std::size_t visible(std::size_t row) const {
    return std::clamp(row % queries + ahead, behind, behind + keys) - behind;
  }
  [[nodiscard]] std::size_t mask_place(std::size_t row, std::size_t key) const {
    return row / queries / heads * mask_strides[0] + row / queries % heads * mask_strides[1] +
           row % queries * mask_strides[2] + key * mask_strides[3];
  }

  std::size_t groups = 0;
  std::size_t group_rows = 0;
  std::size_t heads = 0;
  std::size_t queries = 0;
  std::size_t keys = 0;
  std::size_t dim = 0;
  std::size_t v_dim = 0;
  /// Query i sees i + ahead - behind keys.
  std::size_t ahead = 0;
  std::size_t behind = 0;
  double scale = 1;
  bool has_mask = false;
  bool mask_keeps = false;  ///< or else it is added
  Shape mask_strides{0, 0, 0, 0};
  TensorType output;
};

std::unique_ptr<Reference> make_attention_reference(const ReferenceRequest& request);

}  // namespace vkdrift
