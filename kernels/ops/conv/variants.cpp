#include "kernels/ops/conv/variants.hpp"

#include <fmt/core.h>

#include "kernels/ops/conv/cpu.hpp"
#include "kernels/ops/matmul/plan.hpp"

namespace vkdrift {
namespace {

constexpr Parameter workgroup_size = workgroup_size_parameter(128);
constexpr Parameter result_rows{"rows", "an invocation's results, one below the other", 4, 1, 16};

/// All of it is known to the compiler, which turns its divisions into products.
Defines defines_of(const ConvGeometry& geometry) {
  const auto both = [&](std::size_t ConvAxis::* member) {
    return fmt::format("uvec2({}, {})", geometry.columns.*member, geometry.rows.*member);
  };
  // Divisors are never 0.
  const auto count = [](std::size_t n) { return fmt::format("{}u", std::max<std::size_t>(n, 1)); };
  Defines defines{{"CONVOLUTION", "1"},
                  {"GROUPS", count(geometry.groups)},
                  {"CHANNELS", count(geometry.channels)},
                  {"FILTERS", count(geometry.filters)},
                  {"INPUT", both(&ConvAxis::input)},
                  {"WINDOW", both(&ConvAxis::window)},
                  {"STRIDES", both(&ConvAxis::stride)},
                  {"DILATIONS", both(&ConvAxis::dilation)},
                  {"PADDINGS", both(&ConvAxis::before)},
                  {"OUTPUT", both(&ConvAxis::output)}};
  if (geometry.channels_last) defines["CHANNELS_LAST"] = "1";
  return defines;
}

Plan one_pass_plan(const ConvGeometry& geometry, Kernel kernel, const PlanRequest& request) {
  kernel.vulkan.defines.merge(defines_of(geometry));
  kernel.vulkan.defines.merge(epilogue_defines(geometry.activation, geometry.has_bias));
  PlanBuilder plan(request.limits);
  std::vector<Binding> bindings{reading(request.add_input(plan, "x")),
                                reading(request.add_input(plan, "w")),
                                writing(request.add_output(plan))};
  if (geometry.has_bias) bindings.push_back(reading(request.add_input(plan, "bias")));
  plan.add("convolve", bindings, std::move(kernel));
  return plan.finish();
}

PlanResult direct_plan(const PlanRequest& request) {
  const ConvGeometry geometry(request.problem);
  const std::size_t count = geometry.output.count();
  if (geometry.terms() > loop_budget || count * geometry.terms() > request.limits.work_budget)
    return Declined{
        fmt::format("too slow: {} sums of {} terms without tiles", count, geometry.terms())};
  const DType arithmetic = matmul_arithmetic(request.problem, request.precision);
  return one_pass_plan(geometry,
                       {{.shader = "conv/direct.comp",
                         .arithmetic = arithmetic,
                         .invocations = count,
                         .workgroup_size = request.param(workgroup_size),
                         .arguments = {{"count", count}, {"terms", geometry.terms()}}},
                        direct_conv_call(geometry, arithmetic)},
                       request);
}

bool suits_depthwise(const Problem& problem) {
  constexpr std::size_t most_taps = 49;
  const ConvGeometry geometry(problem);
  return geometry.is_depthwise() && geometry.taps() <= most_taps;
}

PlanResult depthwise_plan(const PlanRequest& request) {
  if (!suits_depthwise(request.problem))
    return Declined{"it needs a group and a filter for each channel, and at most 49 taps"};
  const ConvGeometry geometry(request.problem);
  const std::size_t rows = request.param(result_rows);
  const std::size_t count = geometry.images * geometry.groups *
                            ceil_div(geometry.rows.output, rows) * geometry.columns.output;
  return one_pass_plan(geometry,
                       {{.shader = "conv/depthwise.comp",
                         .invocations = count,
                         .workgroup_size = request.param(workgroup_size),
                         .defines = {{"ROWS", fmt::format("{}u", rows)}},
                         .arguments = {{"count", count}}},
                        depthwise_conv_call(geometry)},
                       request);
}

/// The matmul whose results lie as the convolution's do. One factor stands for the patches.
MatmulGeometry as_product(const ConvGeometry& geometry) {
  const auto floats = [](Shape shape) { return TensorType{DType::f32, std::move(shape)}; };
  const std::size_t groups = geometry.groups;
  const TensorType weights = floats({groups, geometry.filters, geometry.terms()});
  Problem product{.attrs = {{"activation", static_cast<std::int64_t>(geometry.activation)},
                            {"transpose_b", geometry.channels_last}}};
  if (geometry.channels_last) {
    product.inputs = {{"a", floats({geometry.images * geometry.pixels(), geometry.terms()})},
                      {"b", weights},
                      {"bias", floats({groups, 1, geometry.filters})}};
  } else {
    product.inputs = {{"a", weights},
                      {"b", floats({geometry.images, 1, geometry.terms(), geometry.pixels()})},
                      {"bias", floats({groups, geometry.filters, 1})}};
  }
  if (!geometry.has_bias) product.inputs.erase("bias");
  return MatmulGeometry(product);
}

PlanResult implicit_plan(std::string_view shader, matmul::Mapper mapper, std::size_t lanes,
                         const PlanRequest& request) {
  const ConvGeometry geometry(request.problem);
  auto mapped = matmul::task_of(shader, mapper, request, as_product(geometry));
  if (const auto* declined = std::get_if<Declined>(&mapped)) return *declined;
  auto& task = std::get<MatmulTask>(mapped);
  if (request.limits.backend == BackendKind::cpu)
    return one_pass_plan(
        geometry,
        {{.invocations = geometry.output.count()}, implicit_conv_call(geometry, task.accumulator)},
        request);

  task.has_twin = false;
  task.defines = defines_of(geometry);
  task.defines[geometry.channels_last ? "A_PATCHES" : "B_PATCHES"] = "1";
  if (geometry.channels_last) task.defines["BATCHES_INSIDE"] = "1";
  if (!geometry.channels_last) task.mapping.defines.erase("B_VECTORS");
  if (geometry.channels_last && geometry.channels % lanes != 0)
    task.mapping.defines.erase("A_VECTORS");
  PlanBuilder plan(request.limits);
  const Binding x = reading(request.add_input(plan, "x"));
  const Binding w = reading(request.add_input(plan, "w"));
  matmul::add_product(task, geometry.channels_last ? std::vector{x, w} : std::vector{w, x}, request,
                      plan);
  return plan.finish();
}

}  // namespace

std::vector<Variant> conv_variants() {
  using namespace matmul;
  const Problem depthwise{
      .inputs = {{"x", {DType::f32, {1, 64, 56, 56}}}, {"w", {DType::f32, {64, 1, 3, 3}}}},
      .attrs = {{"paddings", Integers{1, 1, 1, 1}}, {"groups", std::int64_t{64}}}};
  return {
      {.name = "direct",
       .summary = "one invocation per element, over its window",
       .parameters = {workgroup_size},
       .build = direct_plan},
      {.name = "implicit",
       .summary = "a tiled matmul that gathers patches as it loads",
       .parameters = {medium_tile_m, medium_tile_n, short_tile_k, block_m, block_n, accumulator},
       .build = std::bind_front(implicit_plan, "matmul/prefetch.comp", prefetched_blocks, 4)},
      {.name = "cooperative",
       .summary = "the same with halves on the matrix units; runs only when named",
       .parameters = {large_tile_m, large_tile_n, tile_k, matrices_m, matrices_n},
       .build = std::bind_front(implicit_plan, "matmul/cooperative.comp", matrix_blocks, 8),
       .is_special = true},
      {.name = "depthwise",
       .summary = "for one channel per filter: the window stays in registers",
       .parameters = {workgroup_size, result_rows},
       .build = depthwise_plan,
       .suits = suits_depthwise,
       .example = depthwise}};
}

}  // namespace vkdrift
