#pragma once

#include "cmd/config/case.hpp"
#include "cmd/config/node.hpp"
#include "cmd/config/user_files.hpp"

namespace vkdrift {

/// The op of a case that names none of the catalog's: its inputs are the case's, and its output is
/// given, or else like `expected`.
std::shared_ptr<const Op> parse_own_op(const Node& node, const Params& sweep, UserFiles& files);

/// Finds the `reference` among the case's variants.
void parse_reference(const Node& node, Case& target);

}  // namespace vkdrift
