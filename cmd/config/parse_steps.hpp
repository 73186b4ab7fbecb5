#pragma once

#include "cmd/config/case.hpp"
#include "cmd/config/parse_case.hpp"

namespace vkdrift {

/// Gives a case with `steps` its chain, op, inputs and problem.
void parse_steps(const Node& node, const CaseContext& context, Case& target);

}  // namespace vkdrift
