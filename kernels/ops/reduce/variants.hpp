#pragma once

#include <vector>

#include "kernels/ops/reduce/reduction.hpp"
#include "kernels/ops/variant.hpp"

namespace vkdrift {

std::vector<Variant> reduce_variants(const Reduction& reduction);

}  // namespace vkdrift
