#include "kernels/ops/catalog.hpp"

#include <fmt/core.h>

#include "kernels/ops/scatter/geometry.hpp"
#include "kernels/ops/scatter/kernels.hpp"

namespace vkdrift {
namespace {

/// Also checks that the indices can address it.
Shape output_shape(const Problem& problem) {
  Shape shape;
  for (const std::int64_t extent : *problem.attr<Integers>("shape")) {
    if (extent < 0) throw InvalidProblem("attrs.shape", "an extent is negative; use 0 or more");
    shape.push_back(static_cast<std::size_t>(extent));
  }
  if (const auto why = why_too_large(shape)) {
    throw InvalidProblem("attrs.shape", *why + "; make it smaller");
  }
  const TensorType& indices = problem.inputs.at("indices");
  if (indices.dtype != DType::i32) {
    throw InvalidProblem("inputs.indices", fmt::format(R"(indices are {}; set "dtype" to "i32")",
                                                       name_of(indices.dtype)));
  }
  const std::size_t rank = index_rank(indices.shape);
  if (rank == 0 || rank > shape.size()) {
    throw InvalidProblem(
        "inputs.indices",
        fmt::format("each index has {} coordinates, but the output {} has {} axes; give at least "
                    "one coordinate and at most one per axis",
                    rank, format_shape(shape), shape.size()));
  }
  return shape;
}

TensorType infer_scatter_nd(const Problem& problem) {
  const Shape shape = output_shape(problem);
  const Shape& indices = problem.inputs.at("indices").shape;
  const TensorType& updates = problem.inputs.at("updates");
  Shape wanted = update_list_shape(indices);
  wanted.insert(wanted.end(), shape.begin() + static_cast<std::ptrdiff_t>(index_rank(indices)),
                shape.end());
  if (updates.shape != wanted) {
    throw InvalidProblem("inputs.updates",
                         fmt::format("shape {} is not one slice of the output per index; use {}",
                                     format_shape(updates.shape), format_shape(wanted)));
  }
  return {.dtype = promote(updates.dtype, updates.dtype), .shape = shape};
}

TensorType infer_sparse_to_dense(const Problem& problem) {
  const Shape shape = output_shape(problem);
  const Shape& indices = problem.inputs.at("indices").shape;
  const TensorType& values = problem.inputs.at("values");
  const TensorType& fallback = problem.inputs.at("default");
  if (indices.size() > 2) {
    throw InvalidProblem("inputs.indices",
                         fmt::format("rank {} is too high; use [updates, coordinates], [updates] "
                                     "or a scalar",
                                     indices.size()));
  }
  const Shape one_per_index{element_count(update_list_shape(indices))};
  if (!values.shape.empty() && values.shape != one_per_index) {
    throw InvalidProblem("inputs.values",
                         fmt::format("shape {} is not one value per index; use {} or a scalar, []",
                                     format_shape(values.shape), format_shape(one_per_index)));
  }
  if (!fallback.shape.empty()) {
    throw InvalidProblem("inputs.default", fmt::format("shape {} is not a scalar; use []",
                                                       format_shape(fallback.shape)));
  }
  Shape slices = one_per_index;
  slices.insert(slices.end(), shape.begin() + static_cast<std::ptrdiff_t>(index_rank(indices)),
                shape.end());
  if (const auto why = why_too_large(slices)) {
    throw InvalidProblem("inputs.indices",
                         "the updates' " + *why + "; use fewer or smaller slices");
  }
  return {.dtype = promote(values.dtype, fallback.dtype), .shape = shape};
}

void check_indices(const Problem& problem, const Tensor& indices) {
  const std::size_t rank = index_rank(indices.shape());
  for (std::size_t i = 0; i < indices.count(); ++i) {
    const std::int32_t index = indices.data<std::int32_t>()[i];
    const std::size_t extent = problem.output().shape[i % rank];
    if (index < 0 || static_cast<std::size_t>(index) >= extent) {
      throw InvalidProblem(
          "inputs.indices",
          fmt::format("index {} at {} is out of range for axis {} of {}; keep it at least 0 and "
                      "below {}",
                      index, format_shape(unravel(i, indices.shape())), i % rank,
                      format_shape(problem.output().shape), extent));
    }
  }
}

}  // namespace

void add_scatter_ops(std::vector<Op>& ops) {
  const InputSpec indices{"indices", "i32; the last axis holds coordinates, from rank 2 on",
                          check_indices};
  const AttrSpec shape{"shape", "of the output", AttrKind::integers, true};
  const TensorType positions{DType::i32, {4096}};
  const TensorType values{DType::f32, {4096}};
  const decltype(Problem::attrs) slots{{"shape", Integers{1024}}};
  ops.push_back(
      {.name = "scatter_nd",
       .summary = "adds slices into zeros",
       .inputs = {indices, {"updates", "one slice of the output per index"}},
       .attrs = {shape},
       .example = {.inputs = {{"indices", positions}, {"updates", values}}, .attrs = slots},
       .outputs = {{.infer = infer_scatter_nd, .reference = make_scatter_reference}},
       .variants = scatter_variants()});
  ops.push_back(
      {.name = "sparse_to_dense",
       .summary = "adds values at indices, and puts a default everywhere else",
       .inputs = {indices,
                  {"values", "one per index, or a scalar for all"},
                  {"default", "a scalar, never part of a sum"}},
       .attrs = {shape},
       .example = {.inputs = {{"indices", positions}, {"values", values}, {"default", {}}},
                   .attrs = slots},
       .outputs = {{.infer = infer_sparse_to_dense, .reference = make_scatter_reference}},
       .variants = scatter_variants()});
}

}  // namespace vkdrift
