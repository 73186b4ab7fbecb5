#pragma once

#include <vector>

#include "kernels/ops/variant.hpp"

namespace vkdrift {

std::vector<Variant> matmul_variants();

}  // namespace vkdrift
