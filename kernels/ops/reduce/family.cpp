#include "kernels/ops/catalog.hpp"

#include <fmt/core.h>

#include "kernels/ops/reduce/geometry.hpp"
#include "kernels/ops/reduce/kernels.hpp"

namespace vkdrift {
namespace {

TensorType infer_output(const Reduction& reduction, const Problem& problem) {
  const TensorType& x = problem.inputs.at("x");
  const std::vector<bool> reduced = reduced_axes(reduction, problem);
  TensorType output{.dtype = reduction.output_dtype(x.dtype)};
  for (std::size_t axis = 0; axis < x.shape.size(); ++axis) {
    if (!reduced[axis]) {
      output.shape.push_back(x.shape[axis]);
    } else if (reduction.fold == Fold::position && x.shape[axis] == 0) {
      throw InvalidProblem(
          "inputs.x", fmt::format("axis {} is empty, so {} has no answer; give it an element", axis,
                                  reduction.name));
    } else if (problem.flag("keep_dims")) {
      output.shape.push_back(1);
    }
  }
  return output;
}

}  // namespace

void add_reduce_ops(std::vector<Op>& ops) {
  const AttrSpec axes{"axis", "one or a list; negative counts from the end; default: all",
                      AttrKind::integers};
  const AttrSpec one_axis{"axis", "negative counts from the end; default: 0", AttrKind::integer};
  const AttrSpec keep_dims{"keep_dims", "keep reduced axes with extent 1; default: false",
                           AttrKind::flag};
  for (const Reduction& reduction : reductions) {
    const Problem example{.inputs = {{"x", {DType::f32, {70000}}}}};
    ops.push_back({.name = reduction.name,
                   .summary = reduction.summary,
                   .inputs = {{"x", "any dtype"}},
                   .attrs = {reduction.fold == Fold::position ? one_axis : axes, keep_dims},
                   .example = example,
                   .outputs = {{.infer = std::bind_front(infer_output, reduction),
                                .reference = std::bind_front(make_reduce_reference, reduction)}},
                   .variants = reduce_variants(reduction)});
  }
}

}  // namespace vkdrift
