#pragma once

#include <string_view>
#include <vector>

#include "kernels/ops/op.hpp"

namespace vkdrift {

const std::vector<Op>& catalog();

/// The names of all ops' variants, each once.
std::vector<std::string_view> all_variant_names();

/// The op's example, in a dtype that the variant applies to.
Problem example_for(const Op& op, const Variant& variant);

}  // namespace vkdrift
