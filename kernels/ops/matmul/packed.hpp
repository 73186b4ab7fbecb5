#pragma once

#include "kernels/ops/variant.hpp"

namespace vkdrift {

/// The hazard that trusts the padding of its packed operands.
Variant packed_matmul_variant();

}  // namespace vkdrift
