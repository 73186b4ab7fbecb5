#pragma once

#include <vector>

#include "kernels/ops/attention/matrix.hpp"
#include "kernels/tensor/float_format.hpp"

namespace vkdrift {

/// What rounding some queries to a 16-bit format does to their results. All keys share that error,
/// so it does not average out over keys that are alike.
class QueryRounding {
 public:
  QueryRounding(const Matrix& q, double scale, const FloatFormat& format, std::size_t v_dim);

  [[nodiscard]] bool changes_scores() const { return !orders_.empty(); }

  /// `k` has a column for each of `count` keys, whose `weights` start at the column `first`.
  void add_keys(const Matrix& k, const Matrix& v, const Matrix& weights, std::size_t first,
                std::size_t count);

  /// How far the worst order moves an exact `result`.
  [[nodiscard]] double effect_on(double result, std::size_t row, std::size_t column) const;

 private:
  /// One order of scaling and rounding.
  struct Order {
    Matrix errors;                      ///< of the scaled queries
    Matrix sum_changes;                 ///< of the weighted values
    std::vector<double> total_changes;  ///< of the weights
  };

  std::vector<Order> orders_;
};

}  // namespace vkdrift
