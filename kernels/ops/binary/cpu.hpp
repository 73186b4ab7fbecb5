#pragma once

#include "kernels/ops/binary/kernels.hpp"
#include "kernels/tensor/strided_view.hpp"

namespace vkdrift {

/// From a result's elements, or its texels, to those of the operands.
struct OperandViews {
  StridedView a;
  StridedView b;
};

HostCall unpacked_binary_call(const BinaryTask& task, const OperandViews& views);
HostCall packed_binary_call(const BinaryTask& task, const OperandViews& views);
HostCall vector_binary_call(const BinaryTask& task, const OperandViews& views);

}  // namespace vkdrift
