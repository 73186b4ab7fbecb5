#pragma once

#include <cstddef>
#include <cstdint>

namespace vkdrift {

/// sums += a b, for operands that were copied into dense row-major panels.
template <typename T>
struct Panels {
  const T* a;  ///< [rows, terms]
  const T* b;  ///< strips of [terms, panel_strip], one after the other
  T* sums;     ///< [rows, strips * panel_strip]
  std::size_t rows;
  std::size_t strips;
  std::size_t terms;
  bool in_half;
  bool use_vectors;
};

/// Columns per strip: two of the widest vectors.
constexpr std::size_t panel_strip = 32;

void multiply_panels(const Panels<float>& panels);
void multiply_panels(const Panels<std::int32_t>& panels);

/// lanes[i] += a[i] * b[i]
void multiply_lanes(const float* a, const float* b, std::size_t count, bool in_half, float* lanes);
void multiply_lanes(const std::int32_t* a, const std::int32_t* b, std::size_t count, bool in_half,
                    std::int32_t* lanes);

}  // namespace vkdrift
