#pragma once

#include <functional>
#include <memory>
#include <span>

#include "kernels/ops/matmul/geometry.hpp"
#include "kernels/ops/sums.hpp"

namespace vkdrift {

/// activation(a b + bias) for [batches, m, k] times [batches, k, n], wherever their elements lie.
struct Product {
  /// Gives a row's elements from `column` on.
  using Reader = std::function<void(std::size_t batch, std::size_t row, std::size_t column,
                                    std::span<double> values)>;

  std::size_t batches = 0;
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
  Activation activation = Activation::none;
  Formats formats;
  Terms terms = Terms::products;
  /// Whether a kernel may first round one operand to the storage format.
  bool rounds_factors = false;
  Reader a;
  Reader b;
  /// For q4_0: the scale of the block that starts at a row of b.
  Reader scales;
  Reader bias;  ///< empty without one
  /// Of a result in the output.
  std::function<std::size_t(std::size_t batch, std::size_t row, std::size_t column)> place;
};

/// Also admits a running sum that errs by `other`, at no cost where the bound holds one of the two.
Expectation for_either_running_sum(Expectation want, double other);

Terms terms_of_products(DType a, DType b);

std::unique_ptr<Reference> make_product_reference(Product product, ThreadPool& pool);

}  // namespace vkdrift
