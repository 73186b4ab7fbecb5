#pragma once

#include <vector>
#include "kernels/ops/op.hpp"

namespace vkdrift {

/// softmax, log_softmax and layer_norm.
void add_normalise_ops(std::vector<Op>& ops);

}  // namespace vkdrift
