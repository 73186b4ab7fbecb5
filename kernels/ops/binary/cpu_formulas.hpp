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

  /// On arrays, in vectors.
  void operator()(BinaryArrays<T> arrays) const;

  /// Converts in registers. Returns the number of elements done, which may be none.
  [[nodiscard]] std::size_t on_halves(BinaryArrays<Half> arrays) const {
    arrays.rounds_steps = rounds_steps_;
    return apply_to_vectors(kind_, arrays);
  }

 private:
  BinaryKind kind_;
  ScalarFormula<T> scalar_;
  bool rounds_steps_ = false;
};

}  // namespace vkdrift
