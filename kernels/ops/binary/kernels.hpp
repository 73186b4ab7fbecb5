#pragma once

#include <cstddef>

#include "kernels/ops/binary/formula.hpp"
#include "kernels/plan/builder.hpp"
#include "kernels/tensor/strided_view.hpp"

// Each kernel binds a, b and the result.

namespace vkdrift {

struct BinaryTask {
  BinaryFormula formula;
  DType arithmetic;
  Shape a;
  Shape b;
  Shape result;
  std::size_t workgroup_size;
  bool uses_builtin = false;
  bool clears_padding = true;
};

Kernel unpacked_binary_kernel(const BinaryTask& task);

/// All three tensors are in the packed layout.
Kernel packed_binary_kernel(const BinaryTask& task);

Kernel vec4_binary_kernel(const BinaryTask& task, std::size_t vectors_per_invocation);

/// From a result's elements, or its texels, to those of the operands.
struct OperandViews {
  StridedView a;
  StridedView b;
};

HostCall unpacked_binary_call(const BinaryTask& task, const OperandViews& views);
HostCall packed_binary_call(const BinaryTask& task, const OperandViews& views);
HostCall vector_binary_call(const BinaryTask& task, const OperandViews& views);

}  // namespace vkdrift
