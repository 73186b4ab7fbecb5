#include "cmd/measure/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>

namespace vkdrift {
namespace {

/// How many samples can be dropped at each end. The number below the median is binomial.
std::size_t droppable(std::size_t count) {
  const auto n = static_cast<double>(count);
  double log_term = -n * std::numbers::ln2;
  double tail = std::exp(log_term);
  for (std::size_t dropped = 0;; ++dropped) {
    const auto k = static_cast<double>(dropped);
    log_term += std::log((n - k) / (k + 1));
    tail += std::exp(log_term);
    if (tail > 0.025) return dropped;
  }
}

}  // namespace

MedianEstimate estimate_median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  const std::size_t count = samples.size();
  const std::size_t dropped = droppable(count);
  return {.median = (samples[(count - 1) / 2] + samples[count / 2]) / 2,
          .interval = {samples[dropped], samples[count - 1 - dropped]}};
}

}  // namespace vkdrift
