#include "kernels/ops/catalog.hpp"

#include <fmt/core.h>

#include "kernels/ops/layout/kernels.hpp"
#include "kernels/ops/layout/packed_plan.hpp"
#include "kernels/tensor/packed_layout.hpp"

namespace vkdrift {
namespace {

TensorType infer_reshape(const Problem& problem) {
  const TensorType& x = problem.inputs.at("x");
  const Integers& extents = *problem.attr<Integers>("shape");
  const auto open = std::find(extents.begin(), extents.end(), -1);
  Shape shape;
  for (auto extent = extents.begin(); extent != extents.end(); ++extent) {
    if (*extent < 0 && extent != open) {
      throw InvalidProblem("attrs.shape", "an extent is negative; only one may be -1");
    }
    shape.push_back(extent == open ? 1 : static_cast<std::size_t>(*extent));
  }
  if (const auto why = why_too_large(shape))
    throw InvalidProblem("attrs.shape", *why + "; make it smaller");
  if (open != extents.end()) {
    if (element_count(shape) == 0) {
      throw InvalidProblem("attrs.shape", "beside a 0, -1 could be any extent; write it out");
    }
    shape[open - extents.begin()] = x.count() / element_count(shape);
  }
  if (element_count(shape) != x.count()) {
    throw InvalidProblem("attrs.shape",
                         fmt::format("it does not hold x's {} elements; mend it", x.count()));
  }
  return {.dtype = result_of_moving(x.dtype), .shape = shape};
}

std::unique_ptr<Reference> same_values(const ReferenceRequest& request) {
  return reference_by_element(
      [&x = request.inputs.at("x")](std::size_t i) { return Expectation{x.get(i)}; });
}

Plan dense_reshape(const PlanRequest& request) {
  PlanBuilder plan(request.limits);
  const ViewId x = request.add_input(plan, "x");
  const ViewId output = request.add_output(plan);
  const TensorType type = plan.type(output);
  plan.add("copy", {reading(x), writing(output)},
           type.dtype == plan.type(x).dtype ? copy_kernel(type) : convert_kernel(type));
  return plan.finish();
}

Plan packed_reshape(const PlanRequest& request) {
  const TensorType x = request.stored(request.problem.inputs.at("x"));
  const Shape& shape = request.problem.output().shape;
  if (PackedLayout(x.shape).coincides_with(PackedLayout(shape)))
    return packed_plan(request, {"x"}, {});
  return packed_plan(request, {"x"}, [&](PlanBuilder& plan, const std::vector<Binding>& bindings) {
    plan.add("reshape", bindings, packed_reshape_kernel(x, shape));
  });
}

}  // namespace

void add_layout_ops(std::vector<Op>& ops) {
  ops.push_back(
      {.name = "reshape",
       .summary = "the same elements in another shape",
       .inputs = {{"x", "any dtype"}},
       .attrs = {{"shape", "of the output; one extent may be -1", AttrKind::integers, true}},
       .example = {.inputs = {{"x", {DType::f32, {1024, 1024}}}},
                   .attrs = {{"shape", Integers{512, 2048}}}},
       .outputs = {{.infer = infer_reshape, .reference = same_values}},
       .variants = {
           {.name = "unpacked", .summary = "a copy of the dense tensor", .build = dense_reshape},
           {.name = "packed",
            .summary = "2x2 blocks; no pass at all where both layouts coincide",
            .parameters = {storage_parameter},
            .build = packed_reshape}}});
}

}  // namespace vkdrift
