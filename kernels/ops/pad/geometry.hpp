#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "kernels/ops/op.hpp"
#include "kernels/ops/problem.hpp"

namespace vkdrift {

inline constexpr std::array<std::string_view, 2> pad_mode_names{"reflect", "symmetric"};

struct PadAxis {
  std::size_t size = 1;
  std::size_t before = 0;
  std::size_t after = 0;

  [[nodiscard]] std::size_t padded_size() const { return before + size + after; }
  [[nodiscard]] bool is_padded() const { return before + after > 0; }
};

/// A mirror pad, or its gradient, which goes from the padded shape back to the plain one.
struct PadGeometry {
  /// Throws InvalidProblem.
  explicit PadGeometry(const Problem& problem);

  [[nodiscard]] const char* input_name() const { return is_gradient ? "dy" : "x"; }
  [[nodiscard]] std::size_t source_extent(std::size_t axis) const {
    return is_gradient ? axes[axis].padded_size() : axes[axis].size;
  }
  [[nodiscard]] std::size_t result_extent(std::size_t axis) const {
    return is_gradient ? axes[axis].size : axes[axis].padded_size();
  }

  /// Outermost first, as tensors list them.
  [[nodiscard]] Shape source_shape() const;
  [[nodiscard]] Shape result_shape() const;

  /// Merges neighbouring axes that have no padding, but for the first `kept`. At least one axis
  /// beyond those remains.
  [[nodiscard]] PadGeometry collapsed(std::size_t kept) const;

  bool is_gradient;
  std::size_t shift;          ///< 1 if the edge is repeated too
  std::vector<PadAxis> axes;  ///< innermost first
};

std::unique_ptr<Reference> make_pad_reference(const ReferenceRequest& request);

}  // namespace vkdrift
