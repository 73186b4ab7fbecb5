#include "cmd/report/html/plot.hpp"

#include <algorithm>
#include <cmath>

namespace vkdrift {

namespace {

constexpr double band = 0.14;
constexpr std::size_t most_ticks = 6;

}  // namespace

LogAxis::LogAxis(std::span<const double> values) : low_(HUGE_VAL), high_(-HUGE_VAL) {
  for (const double value : values) {
    if (value <= 0) {
      has_zero_ = true;
    } else if (!std::isfinite(value)) {
      has_infinity_ = true;
    } else {
      low_ = std::min(low_, std::log10(value));
      high_ = std::max(high_, std::log10(value));
    }
  }
  if (low_ > high_) return;
  const double margin = std::max(0.06 * (high_ - low_), 0.12 - (high_ - low_) / 4);
  low_ -= margin;
  high_ += margin;
}

double LogAxis::place(double value) const {
  if (value <= 0) return 0.04;
  if (!std::isfinite(value)) return 0.96;
  const double start = has_zero_ ? band : 0;
  return start +
         ((has_infinity_ ? 1 - band : 1) - start) * (std::log10(value) - low_) / (high_ - low_);
}

std::vector<double> LogAxis::ticks() const {
  std::vector<double> ticks;
  for (const std::vector<double>& steps : {std::vector<double>{1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8},
                                           {1, 1.5, 2, 3, 5, 7},
                                           {1, 2, 5},
                                           {1, 3},
                                           {1}}) {
    if (low_ > high_) break;
    const int stride = 1 + static_cast<int>((high_ - low_) / most_ticks);
    ticks.clear();
    for (int power = static_cast<int>(std::floor(low_)); power <= high_; ++power) {
      for (const double step : steps) {
        const double at = power + std::log10(step);
        if (at >= low_ && at <= high_ && power % stride == 0)
          ticks.push_back(step * std::pow(10, power));
      }
    }
    if (ticks.size() <= most_ticks) break;
  }
  if (has_zero_) ticks.push_back(0);
  if (has_infinity_) ticks.push_back(HUGE_VAL);
  return ticks;
}

}  // namespace vkdrift
