#include "kernels/ops/attention/rescaling.hpp"

#include <cmath>
#include <ranges>

namespace vkdrift {
namespace {

/// Calls `visit(key, rises)` in the order of `keys`, with the rises of the maximum so far, and
/// returns them all.
double walk(const double* weights, auto keys, auto visit) {
  double highest = 0;
  double rises = 0;
  for (const std::size_t key : keys) {
    if (weights[key] > highest) {
      highest = weights[key];
      ++rises;
    }
    visit(key, rises);
  }
  return rises;
}

}  // namespace

Rescaling::Rescaling(const Matrix& weights, std::size_t keys, std::size_t v_dim) {
  // Random scores rise about ln(keys) times, by steps whose errors are independent.
  constexpr double few_rises = 32;
  const auto add_order = [&](std::size_t row, auto order) {
    const double all = walk(weights[row], order, [](std::size_t, double) {});
    if (all <= few_rises) return;
    Tilt& tilt = tilt_ ? *tilt_
                       : tilt_.emplace(Tilt{{weights.rows(), keys},
                                            {weights.rows(), v_dim},
                                            std::vector<double>(weights.rows())});
    walk(weights[row], order, [&](std::size_t key, double so_far) {
      const double tilted = weights[row][key] * (all - so_far);
      tilt.weights[row][key] += tilted;
      tilt.totals[row] += tilted;
    });
  };
  const auto forwards = std::views::iota(std::size_t{0}, keys);
  for (std::size_t row = 0; row < weights.rows(); ++row) {
    add_order(row, forwards);
    add_order(row, forwards | std::views::reverse);
  }
}

void Rescaling::add_values(const Matrix& v, std::size_t first, std::size_t count) {
  if (tilt_) tilt_->sums.add_product(tilt_->weights, first, v, 0, count);
}

double Rescaling::effect_on(double result, std::size_t row, std::size_t column) const {
  return tilt_ ? std::abs(tilt_->sums[row][column] - result * tilt_->totals[row]) : 0;
}

}  // namespace vkdrift
