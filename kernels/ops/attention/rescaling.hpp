#pragma once

#include <optional>
#include <vector>

#include "kernels/ops/attention/matrix.hpp"

namespace vkdrift {

/// An online softmax rescales what it has summed whenever the maximum rises. Where that rises in
/// equal steps, as under a ramp in the mask, each factor errs alike, and the weights tilt.
class Rescaling {
 public:
  Rescaling(const Matrix& weights, std::size_t keys, std::size_t v_dim);

  /// `v` has a row for each of `count` keys from `first` on.
  void add_values(const Matrix& v, std::size_t first, std::size_t count);

  /// How far an exact `result` moves, for each unit of the factors' relative error.
  [[nodiscard]] double effect_on(double result, std::size_t row, std::size_t column) const;

 private:
  struct Tilt {
    Matrix weights;  ///< each times the rescalings that it goes through
    Matrix sums;
    std::vector<double> totals;
  };

  std::optional<Tilt> tilt_;
};

}  // namespace vkdrift
