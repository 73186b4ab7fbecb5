#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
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
double median_of(std::vector<double> samples);

/// A standard deviation from the lower quartile of all differences between values, so that up to
/// half of them may lie anywhere. Zero for fewer than two.
double robust_deviation(std::span<const double> values);

/// The z that a normal variable exceeds with probability `tail`.
double normal_quantile(double tail);

/// The Mann-Whitney U test, turned round to say which shifts between two samples it would accept.
class RankTest {
 public:
  /// Neither may be empty. Long ones are thinned evenly.
  RankTest(std::span<const double> before, std::span<const double> after);

  /// The median of all differences `after - before`, the Hodges-Lehmann estimate.
  [[nodiscard]] double shift() const;
  /// The true shift lies below it with probability `tail` at most, and likewise above. Infinite
  /// where the samples are too few for that.
  [[nodiscard]] std::array<double, 2> interval(double tail) const;

 private:
  [[nodiscard]] double nth_difference(std::size_t n) const;

  std::size_t before_ = 0;
  std::size_t after_ = 0;
  mutable std::vector<double> differences_;  ///< in any order
};

}  // namespace vkdrift
