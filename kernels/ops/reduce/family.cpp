#include "kernels/ops/reduce/family.hpp"

#include "kernels/ops/reduce/geometry.hpp"
#include "kernels/ops/reduce/reference.hpp"
#include "kernels/ops/reduce/variants.hpp"

namespace vkdrift {
namespace {

TensorType infer_mean(const Problem& problem) {
  const Shape& shape = problem.inputs.at("x").shape;
  const std::vector<bool> reduced = reduced_axes(problem);
  TensorType output{.dtype = DType::f32};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!reduced[axis]) {
      output.shape.push_back(shape[axis]);
    } else if (problem.flag("keep_dims")) {
      output.shape.push_back(1);
    }
  }
  return output;
}

}  // namespace

void add_reduce_ops(std::vector<Op>& ops) {
  ops.push_back(
      {.name = "mean",
       .summary = "the mean over some axes; NaN of nothing",
       .inputs = {{"x", "any dtype"}},
       .attrs = {{"axis", "one or a list; negative counts from the end; default: all",
                  AttrKind::integers},
                 {"keep_dims", "keep reduced axes with extent 1; default: false", AttrKind::flag}},
       .infer_output = infer_mean,
       .reference = make_mean_reference,
       .variants = mean_variants()});
}

}  // namespace vkdrift
