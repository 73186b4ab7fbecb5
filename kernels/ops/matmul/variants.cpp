#include <fmt/core.h>

#include "kernels/ops/layout/kernels.hpp"
#include "kernels/ops/matmul/alignment.hpp"
#include "kernels/ops/matmul/integer_dot.hpp"
#include "kernels/ops/matmul/plan.hpp"

namespace vkdrift {
namespace {

enum class Method : std::uint8_t { plain, unpacks_first, in_integers, loses_tail };

constexpr Parameter code_bytes{.name = "bytes",
                               .summary = "of each value of a; 3 come close to f32",
                               .fallback = 1,
                               .high = 3,
                               .on_cpu = true,
                               .is_tuned = false};

bool has_quantised_weights(const Problem& problem) {
  return is_quantised(problem.inputs.at("b").dtype);
}

ViewId add_unpacked(ViewId weights, const PlanRequest& request, PlanBuilder& plan) {
  const TensorType type = request.stored({DType::f32, plan.type(weights).shape});
  const ViewId floats = plan.scratch("weights", type);
  plan.add("unpack weights", {reading(weights), writing(floats)},
           {copy_kernel(type).vulkan, convert_kernel(type).cpu});
  return floats;
}

PlanResult matmul_plan(std::string_view shader, matmul::Mapper mapper, Method method,
                       const PlanRequest& request) {
  const MatmulGeometry geometry(request.problem);
  const bool needs_blocks = method == Method::unpacks_first || method == Method::in_integers;
  if (needs_blocks && !has_quantised_weights(request.problem))
    return Declined{"b must be q4_0 or q8_0"};
  if (method == Method::in_integers && geometry.transpose_a)
    return Declined{"it quantises the rows of a, which must not be transposed"};
  const bool aligns = mapper == matmul::matrix_blocks && matmul::pays_to_align(geometry);
  auto mapped =
      matmul::task_of(shader, mapper, request,
                      aligns ? matmul::aligned(geometry, request.param(matmul::tile_k)) : geometry);
  if (const auto* declined = std::get_if<Declined>(&mapped)) return *declined;
  auto& task = std::get<MatmulTask>(mapped);
  if (method == Method::loses_tail) task.end_k -= task.end_k % 64;

  PlanBuilder plan(request.limits, request.has(matmul::constants)
                                       ? request.choice<ConstantForm>(matmul::constants)
                                       : ConstantForm::literal);
  const ViewId a = request.add_input(plan, "a");
  const ViewId b = request.add_input(plan, "b");
  std::vector<Binding> factors{reading(a), reading(b)};
  if (method == Method::unpacks_first) factors[1].view = add_unpacked(b, request, plan);
  if (method == Method::in_integers) {
    factors[0].view = add_quantised_rows(a, request.param(code_bytes), plan);
    task.defines["BYTES"] = fmt::format("{}u", request.param(code_bytes));
    task.has_integer_a = true;
  }
  if (aligns) {
    const std::size_t k = task.geometry.k;
    factors[0].view = matmul::add_aligned(a, geometry.m, k, plan);
    factors[1].view = geometry.transpose_b ? matmul::add_aligned(b, geometry.n, k, plan)
                                           : matmul::add_aligned(b, k, geometry.n, plan);
    task.mapping.defines.emplace("B_VECTORS", "1");
    task.has_twin = false;
  }
  matmul::add_product(task, factors, request, plan);
  return plan.finish();
}

Variant variant_of(std::string_view name, std::string_view summary, std::string_view shader,
                   matmul::Mapper mapper, const std::vector<Parameter>& parameters,
                   Method method = Method::plain) {
  return {.name = name,
          .summary = summary,
          .parameters = parameters,
          .build = std::bind_front(matmul_plan, shader, mapper, method),
          .is_order_dependent = find_named(parameters, matmul::slice_length.name) != nullptr,
          .is_hazard = method == Method::loses_tail,
          .is_special = mapper == matmul::matrix_blocks || method == Method::in_integers};
}

Variant for_quantised(Variant variant) {
  variant.suits = has_quantised_weights;
  variant.example = {.inputs = {{"a", {DType::f32, {1, 2048}}}, {"b", {DType::q4_0, {2048, 2048}}}},
                     .attrs = {{"transpose_b", true}}};
  return variant;
}

}  // namespace

std::vector<Variant> matmul_variants() {
  using namespace matmul;
  return {
      variant_of("naive", "one invocation per element", "matmul/naive.comp", invocation_per_element,
                 {workgroup_size_parameter(64), accumulator, constants}),
      variant_of("tiled", "tiles in shared memory, with scalar loads", "matmul/tiled.comp",
                 scalar_blocks, {tile_m, tile_n, tile_k, block, accumulator, constants}),
      variant_of("tiled-vec4", "the same with vector loads; on the CPU blocked and vectorised",
                 "matmul/tiled.comp", vector_blocks,
                 {tile_m, tile_n, tile_k, block, accumulator, constants}),
      // The next two keep arrays in registers, which need sizes that the compiler knows.
      variant_of("prefetch", "tiles that are loaded while the last ones are multiplied",
                 "matmul/prefetch.comp", prefetched_blocks,
                 {medium_tile_m, medium_tile_n, short_tile_k, block_m, block_n, accumulator}),
      variant_of("cooperative", "tuned: halves on the device's matrix units; runs only when named",
                 "matmul/cooperative.comp", matrix_blocks,
                 {large_tile_m, large_tile_n, tile_k, matrices_m, matrices_n}),
      variant_of("reduce", "one workgroup per element, for few long sums", "matmul/reduce.comp",
                 workgroup_per_element, {workgroup_size_parameter(128), accumulator, constants}),
      variant_of("vector-matrix", "shares a row of a, one column per invocation",
                 "matmul/vector_matrix.comp", workgroup_per_row,
                 {workgroup_size_parameter(32), row_tile_k, accumulator, constants}),
      variant_of("split-k", "tiled slices of each sum side by side, added atomically",
                 "matmul/tiled.comp", vector_blocks,
                 {tile_m, tile_n, tile_k, block, slice_length, accumulator, constants}),
      for_quantised(variant_of("unpack-first", "quantised weights to floats, then as prefetch",
                               "matmul/prefetch.comp", prefetched_blocks,
                               {medium_tile_m, medium_tile_n, short_tile_k, block_m, block_n},
                               Method::unpacks_first)),
      for_quantised(variant_of("matrix-vector",
                               "tuned: few rows of a, on rows of b that are unpacked in the loop",
                               "matmul/matrix_vector.comp", workgroup_per_columns,
                               {workgroup_size_parameter(128), columns, part})),
      for_quantised(variant_of(
          "integer-dot", "the same with a rounded to integers; runs only when named",
          "matmul/matrix_vector.comp", workgroup_per_columns,
          {workgroup_size_parameter(128), columns, part, code_bytes}, Method::in_integers)),
      variant_of("lost-block", "takes the terms in 64s, and loses the rest", "matmul/naive.comp",
                 invocation_per_element, {workgroup_size_parameter(64), accumulator},
                 Method::loses_tail),
      packed_matmul_variant()};
}

}  // namespace vkdrift
