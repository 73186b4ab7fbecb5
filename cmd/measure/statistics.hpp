#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace vkdrift {

struct MedianEstimate {
  double median;
  /// Two of the samples, between which the true median lies whatever their distribution. With too
  /// few samples for the confidence that was asked it is their range, and less sure.
  std::array<double, 2> interval;
};

/// There must be a sample. `tail` is the chance that the true median lies past one end.
MedianEstimate estimate_median(std::vector<double> samples, double tail = 0.025);
double median_of(std::vector<double> samples);

/// A standard deviation from the lower quartile of all differences between values, so that up to
/// half of them may lie anywhere. Zero for fewer than two.
double robust_deviation(std::span<const double> values);

/// The z that a normal variable exceeds with probability `tail`.
double normal_quantile(double tail);

}  // namespace vkdrift
