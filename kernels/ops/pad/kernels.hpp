#pragma once

#include "kernels/ops/pad/geometry.hpp"
#include "kernels/plan/builder.hpp"
#include "kernels/plan/plan.hpp"

namespace vkdrift {

// Each kernel binds the source and the result.

enum class PadIndex : std::uint8_t { branch, mask };

struct PadTask {
  PadGeometry geometry;
  DType arithmetic;
  PadIndex index;
  std::size_t workgroup_size;
  std::size_t elements;  ///< or texels or vectors, per invocation
};

Kernel unpacked_pad_kernel(const PadTask& task);

/// Both tensors are in the packed layout.
Kernel packed_pad_kernel(const PadTask& task);

Kernel vec4_pad_kernel(const PadTask& task);

HostCall unpacked_pad_call(const PadGeometry& geometry, DType arithmetic);
HostCall packed_pad_call(const PadGeometry& geometry, DType arithmetic);

/// Copies the middle of each row whole, where it has one source.
HostCall rows_pad_call(const PadGeometry& geometry, DType arithmetic);

}  // namespace vkdrift
