#include "cmd/measure/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace vkdrift {
namespace {

/// How many samples can be dropped at each end. The number below the median is binomial.
std::size_t droppable(std::size_t count, double allowed) {
  const auto n = static_cast<double>(count);
  double log_term = -n * std::numbers::ln2;
  double tail = std::exp(log_term);
  for (std::size_t dropped = 0;; ++dropped) {
    const auto k = static_cast<double>(dropped);
    log_term += std::log((n - k) / (k + 1));
    tail += std::exp(log_term);
    if (tail > allowed) return dropped;
  }
}

}  // namespace

MedianEstimate estimate_median(std::vector<double> samples, double tail) {
  std::sort(samples.begin(), samples.end());
  const std::size_t count = samples.size();
  const std::size_t dropped = std::min(droppable(count, tail), (count - 1) / 2);
  return {.median = (samples[(count - 1) / 2] + samples[count / 2]) / 2,
          .interval = {samples[dropped], samples[count - 1 - dropped]}};
}

double median_of(std::vector<double> samples) { return estimate_median(std::move(samples)).median; }

double robust_deviation(std::span<const double> values) {
  constexpr std::size_t most = 500;
  const std::size_t step = 1 + values.size() / most;
  std::vector<double> differences;
  for (std::size_t i = 0; i < values.size(); i += step) {
    for (std::size_t j = 0; j < i; j += step)
      differences.push_back(std::abs(values[i] - values[j]));
  }
  if (differences.empty()) return 0;
  const auto quartile = differences.begin() + std::ssize(differences) / 4;
  std::nth_element(differences.begin(), quartile, differences.end());
  // Rousseeuw and Croux's Qn.
  return 2.219 * *quartile;
}

double normal_quantile(double tail) {
  double low = -40;
  double high = 40;
  for (int i = 0; i < 60; ++i) {
    const double middle = (low + high) / 2;
    (std::erfc(middle / std::numbers::sqrt2) / 2 > tail ? low : high) = middle;
  }
  return low;
}

}  // namespace vkdrift
