#pragma once

#include <span>

#include "kernels/ops/sums.hpp"

// A row's softmax in f64, with the errors that a careful kernel makes in it. docs/accuracy.md
// derives them.

namespace vkdrift {

struct AttentionFormats {
  Formats formats;
  /// What weights may be rounded to: the storage format, or v's for a matrix unit.
  FloatFormat weights;
  /// Likewise for the scaled query, with k's.
  FloatFormat queries;
  bool admits_vulkan = false;
};

struct RowOfWeights {
  /// The error that all its results have in common, as a share of each.
  double common_error = 0;
  /// The sum of the weights that may underflow.
  double lost = 0;
  double variance = 0;  ///< the sum of the weights'
  double squares = 0;
  std::size_t terms = 0;
  /// Whether its sums round the same way again and again.
  bool is_biased = false;
};

/// The relative error of an exponential near 1.
double rescaling_error(const AttentionFormats& formats);

/// Turns scores into weights, and the scores' variances into the weights'. A hidden key's score is
/// minus infinity.
RowOfWeights weigh(std::span<double> scores, std::span<double> variances,
                   const AttentionFormats& formats);

}  // namespace vkdrift
