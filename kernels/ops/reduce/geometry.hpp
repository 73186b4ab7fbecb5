#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "kernels/ops/op.hpp"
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

std::unique_ptr<Reference> make_reduce_reference(const Reduction& reduction,
                                                 const ReferenceRequest& request);

/// How many terms a stage of the staged sum folds into one. It is TensorFlow.js's choice: all of
/// up to 30, and otherwise the smallest divisor from the square root on. Where that divisor is far
/// above the root, as for a prime, it is the root instead, and the last window is short.
std::size_t staged_window(std::size_t length);

}  // namespace vkdrift
