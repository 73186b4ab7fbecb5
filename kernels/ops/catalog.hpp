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

// Each is in its family's folder.
void add_binary_ops(std::vector<Op>& ops);
void add_unary_ops(std::vector<Op>& ops);
void add_normalise_ops(std::vector<Op>& ops);
void add_scatter_ops(std::vector<Op>& ops);
void add_reduce_ops(std::vector<Op>& ops);
void add_pad_ops(std::vector<Op>& ops);
void add_matmul_ops(std::vector<Op>& ops);
void add_layout_ops(std::vector<Op>& ops);
void add_cast_ops(std::vector<Op>& ops);
void add_rope_ops(std::vector<Op>& ops);
void add_attention_ops(std::vector<Op>& ops);
void add_conv_ops(std::vector<Op>& ops);

}  // namespace vkdrift
