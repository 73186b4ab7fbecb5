#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "kernels/ops/reduce/reduction.hpp"
#include "kernels/tensor/strided_view.hpp"

namespace vkdrift {

/// Which of x's axes the `axis` attribute names. Throws InvalidProblem.
std::vector<bool> reduced_axes(const Reduction& reduction, const Problem& problem);

struct ReduceGeometry {
  ReduceGeometry(const Reduction& reduction, const Problem& problem);

  std::size_t outputs = 1;
  std::size_t length = 1;  ///< terms per output
  /// Walks x as [outputs, length].
  StridedView rows;
  /// Set if x lies in memory as [outputs / inner, length, inner].
  std::optional<std::size_t> inner;
};

}  // namespace vkdrift
