#include "kernels/ops/catalog.hpp"

#include <algorithm>

namespace vkdrift {

const std::vector<Op>& catalog() {
  static const std::vector<Op> ops = [] {
    std::vector<Op> all;
    add_binary_ops(all);
    add_unary_ops(all);
    add_normalise_ops(all);
    add_scatter_ops(all);
    add_reduce_ops(all);
    add_pad_ops(all);
    add_matmul_ops(all);
    add_layout_ops(all);
    add_cast_ops(all);
    add_rope_ops(all);
    add_attention_ops(all);
    add_conv_ops(all);
    return all;
  }();
  return ops;
}

std::vector<std::string_view> all_variant_names() {
  std::vector<std::string_view> names;
  for (const Op& op : catalog()) {
    for (const Variant& variant : op.variants) {
      if (!contains(names, variant.name)) names.push_back(variant.name);
    }
  }
  return names;
}

Problem example_for(const Op& op, const Variant& variant) {
  Problem problem = variant.example.value_or(op.example);
  for (auto& input : problem.inputs)
    input.second.dtype =
        variant.only_for && is_float(input.second.dtype) ? *variant.only_for : input.second.dtype;
  op.infer_outputs(problem);
  return problem;
}

}  // namespace vkdrift
