#pragma once

#include <array>
#include <vector>

namespace vkdrift {

struct MedianEstimate {
  double median;
  /// Two of the samples, between which the true median lies with at least 95% confidence whatever
  /// their distribution. With fewer than 6 samples it is their range, and less sure.
  std::array<double, 2> interval;
};

/// There must be a sample.
MedianEstimate estimate_median(std::vector<double> samples);

}  // namespace vkdrift
