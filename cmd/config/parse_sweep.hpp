#pragma once

#include <functional>
#include "cmd/config/node.hpp"
#include "kernels/plan/params.hpp"

namespace vkdrift {

using ValueParser = std::function<ParamValue(const std::string& name, const Node& value)>;

/// Every combination of the values of `node`'s members, each of which is one or a list.
std::vector<Params> parse_sweep(const Node& node, const Node::Members& members,
                                const ValueParser& parse_value);

/// Refuses a key that an expression could not name.
void check_identifier(const std::string& name, const Node& value);

}  // namespace vkdrift
