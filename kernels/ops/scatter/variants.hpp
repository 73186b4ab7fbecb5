#pragma once

#include <vector>

#include "kernels/ops/variant.hpp"

namespace vkdrift {

std::vector<Variant> scatter_variants();

}  // namespace vkdrift
