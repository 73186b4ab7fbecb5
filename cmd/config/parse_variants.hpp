#pragma once

#include <vector>

#include "cmd/config/case.hpp"
#include "cmd/config/node.hpp"

namespace vkdrift {

/// A `variants` list, with its sweeps expanded.
std::vector<VariantChoice> parse_variants(const Node& node, const Op& op);

}  // namespace vkdrift
