#pragma once

#include <vector>

#include "kernels/ops/variant.hpp"

namespace vkdrift {

std::vector<Variant> mean_variants();

}  // namespace vkdrift
