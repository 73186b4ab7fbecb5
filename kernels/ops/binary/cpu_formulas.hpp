#pragma once

#include <cstddef>

#include "kernels/ops/binary/formula.hpp"

namespace vkdrift {

/// A binary op on float or int32_t. A bool result is 0 or 1. Half arithmetic is float arithmetic
/// rounded to half after each step, which gives the same values; storing does the last rounding.
template <typename T>
class CpuFormula {
 public:
  CpuFormula(BinaryKind kind, DType arithmetic);

  T operator()(T a, T b) const { return scalar_(a, b); }

  /// On arrays, with vectors where the op has a vector form.
  void operator()(const T* a, const T* b, T* result, std::size_t count) const;

 private:
  BinaryKind kind_;
  T (*scalar_)(T, T);
  bool use_vectors_ = true;
};

}  // namespace vkdrift
