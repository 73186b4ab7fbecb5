#include "kernels/ops/catalog.hpp"

#include "kernels/ops/matmul/geometry.hpp"
#include "kernels/ops/matmul/kernels.hpp"

namespace vkdrift {

void add_matmul_ops(std::vector<Op>& ops) {
  const TensorType matrix{DType::f32, {1024, 1024}};
  const Problem example{.inputs = {{"a", matrix}, {"b", matrix}}};
  ops.push_back(
      {.name = "matmul",
       .summary = "activation(a b + bias)",
       .inputs =
           {{"a", "[..., m, k]"},
            {"b",
             "[..., k, n]; batch axes broadcast with a's. With transpose_b it may be quantised"},
            {.name = "bias", .summary = "broadcasts to the product", .optional = true}},
       .attrs = {{"transpose_a", "a is [..., k, m]; default: false", AttrKind::flag},
                 {"transpose_b", "b is [..., n, k]; default: false", AttrKind::flag},
                 {"activation", "none, relu or relu6; default: none", AttrKind::choice, false,
                  activation_names}},
       .example = example,
       .outputs = {{.infer = [](const Problem& problem) { return MatmulGeometry(problem).output; },
                    .reference = make_matmul_reference}},
       .variants = matmul_variants()});
}

}  // namespace vkdrift
