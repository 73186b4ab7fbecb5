#pragma once

#include <cstddef>

#include "kernels/plan/builder.hpp"
#include "kernels/tensor/strided_view.hpp"

// Kernels that move values without computing. Each binds its source, then its result.

namespace vkdrift {

/// Moves widen half to f32, which is exact and needs no half arithmetic.
inline DType carrier_of(DType dtype) { return is_float(dtype) ? DType::f32 : DType::i32; }

/// result[i] = source[view.offset(i)], converted to the result's format, `dtype`.
Kernel strided_copy_kernel(const StridedView& view, DType dtype);

/// Every element of `result` becomes the one element of the source.
Kernel tile_kernel(const TensorType& result);

/// Between tensors of the same shape and different formats.
Kernel convert_kernel(const TensorType& result);

/// Between tensors of the same type, as fast as the device can.
Kernel copy_kernel(const TensorType& type);

Kernel pack_kernel(const TensorType& type);
Kernel unpack_kernel(const TensorType& type);

/// Between two packed tensors of as many elements.
Kernel packed_reshape_kernel(const TensorType& source, const Shape& shape);

}  // namespace vkdrift
