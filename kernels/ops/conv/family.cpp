#include "kernels/ops/catalog.hpp"

#include "kernels/ops/conv/variants.hpp"

namespace vkdrift {

void add_conv_ops(std::vector<Op>& ops) {
  ops.push_back(
      {.name = "conv2d",
       .summary = "activation(x correlated with w, plus bias)",
       .inputs = {{"x", "[n, c, h, w], or for nhwc [n, h, w, c]"},
                  {"w", "[m, c / groups, kh, kw], or for nhwc [m, kh, kw, c / groups]"},
                  {.name = "bias", .summary = "[m]", .optional = true}},
       .attrs = {{"strides", "[down, across]; default: 1", AttrKind::integers},
                 {"dilations", "[down, across]; default: 1", AttrKind::integers},
                 {"paddings", "zeros: [[top, bottom], [left, right]]; default: none",
                  AttrKind::pairs},
                 {"groups", "of channels and of filters; default: 1", AttrKind::integer},
                 {"activation", "none, relu or relu6; default: none", AttrKind::choice, false,
                  activation_names},
                 {"layout", "nchw or nhwc; default: nchw", AttrKind::choice, false,
                  conv_layout_names}},
       .example = {.inputs = {{"x", {DType::f32, {1, 64, 56, 56}}},
                              {"w", {DType::f32, {64, 64, 3, 3}}}},
                   .attrs = {{"paddings", Integers{1, 1, 1, 1}}}},
       .outputs = {{.infer = [](const Problem& problem) { return ConvGeometry(problem).output; },
                    .reference = make_conv_reference}},
       .variants = conv_variants()});
}

}  // namespace vkdrift
