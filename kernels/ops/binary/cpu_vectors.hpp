#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/ops/binary/formula.hpp"
#include "kernels/tensor/half.hpp"

namespace vkdrift {

/// `T` is float, Half or int32_t.
template <typename T>
struct BinaryArrays {
  const T* a;
  const T* b;
  T* result;
  std::size_t count;
  /// Whether to write past the caches. The result must then start a cache line.
  bool streams = false;
  /// Whether an op of two steps rounds to half between them.
  bool rounds_steps = false;
};

/// Computes as many whole vectors as fit, and returns the number of elements done: none for an op
/// or a type without a vector form.
std::size_t apply_to_vectors(BinaryKind kind, const BinaryArrays<float>& arrays);
std::size_t apply_to_vectors(BinaryKind kind, const BinaryArrays<Half>& arrays);
std::size_t apply_to_vectors(BinaryKind kind, const BinaryArrays<std::int32_t>& arrays);

template <typename T>
using ScalarFormula = T (*)(T, T);

/// Likewise for atan2, mod and floor_div, which leave their corners to `scalar`.
std::size_t quotients(BinaryKind kind, const BinaryArrays<float>& arrays,
                      ScalarFormula<float> scalar);
std::size_t quotients(BinaryKind kind, const BinaryArrays<std::int32_t>& arrays,
                      ScalarFormula<std::int32_t> scalar);

/// C99's pow on arrays, within 0.51 ULP.
void powers(const float* bases, const float* exponents, float* results, std::size_t count);

}  // namespace vkdrift
