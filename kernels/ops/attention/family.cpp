#include "kernels/ops/catalog.hpp"

#include "kernels/ops/attention/variants.hpp"

namespace vkdrift {

void add_attention_ops(std::vector<Op>& ops) {
  const TensorType heads{DType::f32, {1, 8, 256, 64}};
  ops.push_back(
      {.name = "attention",
       .summary = "softmax(scale q k' + mask) v; a query that sees no key gives zeros",
       .inputs = {{"q", "[batch, heads, queries, dim]"},
                  {"k", "[batch, kv_heads, keys, dim]; heads / kv_heads neighbours share each"},
                  {"v", "[batch, kv_heads, keys, v_dim]"},
                  {.name = "mask",
                   .summary = "broadcasts to the scores; a bool keeps where true, a float is added",
                   .optional = true}},
       .attrs = {{"scale", "default: 1 / sqrt(dim)", AttrKind::real},
                 {"causal", "none, or the corner that the diagonal meets: top-left or bottom-right",
                  AttrKind::choice, false, causal_names}},
       .example = {.inputs = {{"q", heads}, {"k", heads}, {"v", heads}}},
       .outputs = {{.infer =
                        [](const Problem& problem) { return AttentionGeometry(problem).output; },
                    .reference = make_attention_reference}},
       .variants = attention_variants(),
       .calls_functions = true});
}

}  // namespace vkdrift
