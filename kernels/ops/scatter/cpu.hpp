#pragma once

#include "kernels/ops/scatter/kernels.hpp"

namespace vkdrift {

HostCall scatter_call(const ScatterGeometry& geometry, Method method);
HostCall private_call(const ScatterGeometry& geometry, std::size_t share);
HostCall gather_call(const ScatterGeometry& geometry, std::size_t first, std::size_t end);

}  // namespace vkdrift
