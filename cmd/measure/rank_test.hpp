#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace vkdrift {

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
