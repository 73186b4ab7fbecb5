#pragma once

#include "cmd/config/parse_case.hpp"

namespace vkdrift {

/// Adds a `variants` list to a case that has its problem, with the sweeps expanded.
void parse_variants(const Node& node, const CaseContext& context, Case& target);

/// The names of the variants in these cases or defaults that bring their own shaders.
std::vector<std::string> own_variant_names(const std::vector<Node>& holders);

}  // namespace vkdrift
