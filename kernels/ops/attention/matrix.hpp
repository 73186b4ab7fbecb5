#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "kernels/tensor/shape.hpp"

namespace vkdrift {

/// Row-major f64 for the reference. It starts as zeros, and is padded to whole blocks.
class Matrix {
 public:
  static constexpr std::size_t block_rows = 4;
  static constexpr std::size_t block_columns = 16;

  Matrix(std::size_t rows, std::size_t columns)
      : rows_(round_up(rows, block_rows)),
        columns_(round_up(columns, block_columns)),
        values_(rows_ * columns_) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  double* operator[](std::size_t row) { return values_.data() + row * columns_; }
  const double* operator[](std::size_t row) const { return values_.data() + row * columns_; }

  void clear() { std::ranges::fill(values_, 0); }

  /// Adds the squares of another's elements, times `weight`.
  void add_squares(const Matrix& other, double weight);
  /// Adds `terms` columns of `a` from `a_first` on, times as many rows of `b` from `b_first` on.
  void add_product(const Matrix& a, std::size_t a_first, const Matrix& b, std::size_t b_first,
                   std::size_t terms);

 private:
  std::size_t rows_;
  std::size_t columns_;
  std::vector<double> values_;
};

}  // namespace vkdrift
