#include "kernels/ops/reduce/geometry.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/plan/limits.hpp"

namespace vkdrift {

std::size_t staged_window(std::size_t length) {
  constexpr std::size_t single_window_limit = 30;
  if (length <= single_window_limit) return length;
  const auto root = static_cast<std::size_t>(std::sqrt(static_cast<double>(length)));
  // A longer serial sum would drift past the bound, or outlast the loop budget at 4 terms a step.
  const std::size_t longest = std::min(4 * root, 4 * loop_budget);
  for (std::size_t window = root; window <= longest; ++window) {
    if (length % window == 0) return window;
  }
  return root + 1;
}

}  // namespace vkdrift
