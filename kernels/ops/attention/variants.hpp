#pragma once

#include <vector>

#include "kernels/ops/attention/geometry.hpp"
#include "kernels/ops/variant.hpp"

namespace vkdrift {

std::vector<Variant> attention_variants();

}  // namespace vkdrift
