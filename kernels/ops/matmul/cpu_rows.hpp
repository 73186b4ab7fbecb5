#pragma once

#include <cstddef>

#include "kernels/tensor/tensor.hpp"

namespace vkdrift {

/// The products of one vector with `rows` rows of a tensor, which are unpacked in registers.
struct RowProducts {
  const float* a;
  const Tensor& b;
  std::size_t first;   ///< element of the first row
  std::size_t stride;  ///< from row to row
  std::size_t rows;
  std::size_t terms;
  float* sums;
};

void multiply_rows(const RowProducts& products);

}  // namespace vkdrift
