#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cpu/panel.hpp"
#include "kernels/ops/matmul/geometry.hpp"

namespace vkdrift {

/// The rows whose sums stay in registers together.
constexpr std::size_t panel_block_rows = 6;

/// sums += a b, term by term in their order. It may also work on the rest of the last strip.
template <typename T>
struct Panels {
  const T* a;  ///< [rows, terms]
  std::size_t a_stride;
  const T* b;  ///< [terms, columns]
  std::size_t b_stride;
  T* sums;  ///< [rows, columns]
  std::size_t sums_stride;
  std::size_t rows;
  std::size_t columns;
  std::size_t terms;
  bool starts_at_zero = false;
  bool in_half = false;
  bool use_vectors = true;
};

void multiply_panels(const Panels<float>& panels);
void multiply_panels(const Panels<std::int32_t>& panels);

/// lanes[i] += a[i] * b[i]
void multiply_lanes(const float* a, const float* b, std::size_t count, bool in_half, float* lanes);
void multiply_lanes(const std::int32_t* a, const std::int32_t* b, std::size_t count, bool in_half,
                    std::int32_t* lanes);

/// sums[i] = activation(sums[i] + bias[i * bias_stride]), for a stride of 0 or 1.
void activate_sums(const float* bias, std::size_t bias_stride, Activation activation,
                   std::size_t count, float* sums);

}  // namespace vkdrift
