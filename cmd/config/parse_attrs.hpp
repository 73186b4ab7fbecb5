#pragma once

#include <optional>
#include "cmd/config/node.hpp"
#include "kernels/ops/op.hpp"

namespace vkdrift {

/// Sets the problem's attributes. `holder` is blamed for one that is missing.
void parse_attrs(const std::optional<Node>& attrs, const Node& holder, const Op& op,
                 Problem& problem);

}  // namespace vkdrift
