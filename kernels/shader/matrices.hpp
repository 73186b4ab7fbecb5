#pragma once

#include "kernels/plan/dispatch.hpp"

namespace vkdrift {

// Debian 12's glslang and SPIRV-Tools know only NVIDIA's cooperative matrices, and its SPIRV-Cross
// knows none. The standard ones run on more devices, and 1.6 times as fast on an H100. So a
// built-in shader that those tools compile is converted.

bool has_cooperative_matrices(const Spirv& spirv);

/// For a driver. Each matrix type must play one part in the products: left, right or sum. One
/// that is in no product counts as a sum.
Spirv with_standard_matrices(const Spirv& dialect);

}  // namespace vkdrift
