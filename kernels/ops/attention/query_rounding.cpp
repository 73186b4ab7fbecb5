#include "kernels/ops/attention/query_rounding.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace vkdrift {
namespace {

/// In each of the orders that kernels have: rounded before the scale, after it, on both sides of a
/// rounded one, and after the factor that `exp2` needs.
std::array<double, 4> scaled_and_rounded(double q, double scale, const FloatFormat& format) {
  constexpr double log2e = std::numbers::log2e;
  return {format.round(q) * scale, format.round(q * scale),
          format.round(format.round(q) * format.round(scale)),
          format.round(q * scale * log2e) / log2e};
}

}  // namespace

QueryRounding::QueryRounding(const Matrix& q, double scale, const FloatFormat& format,
                             std::size_t v_dim) {
  if (format.holds(f32_format)) return;
  const Order blank{Matrix(q.rows(), q.columns()), Matrix(q.rows(), v_dim),
                    std::vector<double>(q.rows())};
  orders_.assign(scaled_and_rounded(0, 0, format).size(), blank);
  for (std::size_t i = 0; i < q.rows(); ++i) {
    for (std::size_t d = 0; d < q.columns(); ++d) {
      const auto rounded = scaled_and_rounded(q[i][d], scale, format);
      for (std::size_t order = 0; order < rounded.size(); ++order)
        orders_[order].errors[i][d] = rounded[order] - q[i][d] * scale;
    }
  }
}

void QueryRounding::add_keys(const Matrix& k, const Matrix& v, const Matrix& weights,
                             std::size_t first, std::size_t count) {
  Matrix changes(weights.rows(), k.columns());
  for (Order& order : orders_) {
    changes.clear();
    changes.add_product(order.errors, 0, k, 0, std::min(k.rows(), order.errors.columns()));
    for (std::size_t i = 0; i < changes.rows(); ++i) {
      for (std::size_t j = 0; j < count; ++j) {
        const double weight = weights[i][first + j];
        changes[i][j] = weight > 0 ? weight * std::expm1(changes[i][j]) : 0;
        order.total_changes[i] += changes[i][j];
      }
    }
    order.sum_changes.add_product(changes, 0, v, 0, count);
  }
}

double QueryRounding::effect_on(double result, std::size_t row, std::size_t column) const {
  double largest = 0;
  for (const Order& order : orders_) {
    const double total = order.total_changes[row];
    const double effect = std::abs((order.sum_changes[row][column] - total * result) / (1 + total));
    // An order in which a query overflows is wrong.
    if (std::isfinite(effect)) largest = std::max(largest, effect);
  }
  return largest;
}

}  // namespace vkdrift
