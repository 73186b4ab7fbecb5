#pragma once

#include <vector>

#include "cmd/config/case.hpp"
#include "cmd/config/node.hpp"

namespace vkdrift {

/// By precision name. One object for all precisions appears under each name.
decltype(Case::tolerances) parse_tolerances(const Node& node);

/// An entry may name only one of `variants`.
std::vector<KnownFailure> parse_known_failures(const Node& node, const Names& variants);

}  // namespace vkdrift
