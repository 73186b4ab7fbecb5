#pragma once

#include <functional>

#include "cmd/config/parse_case.hpp"

namespace vkdrift {

using SourceOfInput = std::function<const TensorSource&(const std::string& input)>;

/// Completes the problem of a case or a step with its output, and checks the inputs whose values
/// matter. `node` is the case or the step.
void complete_problem(const Node& node, const Op& op, const SourceOfInput& source_of,
                      const CaseContext& context, Problem& problem);

}  // namespace vkdrift
