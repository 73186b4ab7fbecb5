#pragma once

#include <vector>

#include "kernels/ops/conv/geometry.hpp"
#include "kernels/ops/variant.hpp"

namespace vkdrift {

std::vector<Variant> conv_variants();

}  // namespace vkdrift
