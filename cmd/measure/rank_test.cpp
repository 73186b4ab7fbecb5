#include "cmd/measure/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vkdrift {

namespace {

constexpr std::size_t longest_sample = 256;
constexpr std::size_t longest_exact = 20;

std::vector<double> thinned(std::span<const double> values) {
  std::vector<double> kept(std::min(values.size(), longest_sample));
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = values[i * values.size() / kept.size()];
  return kept;
}

/// How many of the least values of U are together no likelier than `tail`.
std::size_t rejected_values(std::size_t few, std::size_t many, double tail) {
  const std::size_t half = few * many / 2;
  if (few > longest_exact) {
    const double deviation = std::sqrt(static_cast<double>(few * many * (few + many + 1)) / 12);
    return static_cast<std::size_t>(
        std::max(0.0, static_cast<double>(half) + 0.5 - normal_quantile(tail) * deviation));
  }
  // The number of orders with each U are the coefficients of a Gaussian binomial.
  std::vector<double> orders(half + 1);
  orders[0] = 1;
  double all_orders = 1;
  for (std::size_t i = 1; i <= few; ++i) {
    for (std::size_t u = half; u >= many + i; --u) orders[u] -= orders[u - many - i];
    for (std::size_t u = i; u <= half; ++u) orders[u] += orders[u - i];
    all_orders *= static_cast<double>(many + i) / static_cast<double>(i);
  }
  std::partial_sum(orders.begin(), orders.end(), orders.begin());
  return std::upper_bound(orders.begin(), orders.end(), tail * all_orders) - orders.begin();
}

}  // namespace

RankTest::RankTest(std::span<const double> before, std::span<const double> after) {
  const std::vector<double> from = thinned(before);
  const std::vector<double> to = thinned(after);
  before_ = from.size();
  after_ = to.size();
  differences_.reserve(before_ * after_);
  for (const double a : from) {
    for (const double b : to) differences_.push_back(b - a);
  }
}

double RankTest::nth_difference(std::size_t n) const {
  const auto place = differences_.begin() + static_cast<std::ptrdiff_t>(n);
  std::nth_element(differences_.begin(), place, differences_.end());
  return *place;
}

double RankTest::shift() const {
  return (nth_difference((differences_.size() - 1) / 2) + nth_difference(differences_.size() / 2)) /
         2;
}

std::array<double, 2> RankTest::interval(double tail) const {
  const std::size_t rejected =
      rejected_values(std::min(before_, after_), std::max(before_, after_), tail);
  if (rejected == 0) return {-HUGE_VAL, HUGE_VAL};
  return {nth_difference(rejected - 1), nth_difference(differences_.size() - rejected)};
}

}  // namespace vkdrift
