#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/ops/scatter/geometry.hpp"
#include "kernels/ops/variant.hpp"
#include "kernels/plan/builder.hpp"

// Each kernel binds the indices, the values and a target. One that adds needs a target in the
// arithmetic format.

namespace vkdrift {

struct ScatterTask {
  ScatterGeometry geometry;
  DType arithmetic;
  std::size_t workgroup_size;
};

/// What an update does to the elements that it addresses.
enum class Method : std::uint8_t { clear, store, atomic_add, cas };

Kernel scatter_kernel(const ScatterTask& task, Method method);

/// Also binds [copies, outputs]. Each copy gets `share` elements of the updates, and the first one
/// the target's values too.
Kernel private_kernel(const ScatterTask& task, std::size_t share);

/// Adds the updates [first, end) in order.
Kernel gather_kernel(const ScatterTask& task, std::size_t first, std::size_t end);

HostCall scatter_call(const ScatterGeometry& geometry, Method method);
HostCall private_call(const ScatterGeometry& geometry, std::size_t share);
HostCall gather_call(const ScatterGeometry& geometry, std::size_t first, std::size_t end);

std::vector<Variant> scatter_variants();

}  // namespace vkdrift
