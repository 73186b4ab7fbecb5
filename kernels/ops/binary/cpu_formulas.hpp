#pragma once

#include <cstddef>

#include "kernels/ops/binary/cpu_vectors.hpp"

namespace vkdrift {

/// A binary op on float or int32_t. A bool result is 0 or 1. Half arithmetic is float arithmetic
/// rounded to half after each step, which gives the same values; storing does the last rounding.
template <typename T>
class CpuFormula {
 public:
  CpuFormula(BinaryKind kind, DType arithmetic);

  T operator()(T a, T b) const { return scalar_(a, b); }

  /// On arrays, with vectors where the op has a vector form.
  void operator()(const BinaryArrays<T>& arrays) const;

  /// Converts in registers. Returns the number of elements done, which may be none.
  [[nodiscard]] std::size_t on_halves(const BinaryArrays<Half>& arrays) const {
    return use_vectors_ ? apply_to_vectors(kind_, arrays) : 0;
  }

 private:
  BinaryKind kind_;
  T (*scalar_)(T, T);
  bool use_vectors_ = true;
};

}  // namespace vkdrift
