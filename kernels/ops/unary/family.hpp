#pragma once

#include <vector>
#include "kernels/ops/op.hpp"

namespace vkdrift {

void add_unary_ops(std::vector<Op>& ops);

}  // namespace vkdrift
