#include "kernels/ops/catalog.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <functional>
#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/bounds.hpp"
#include "kernels/ops/unary/cpu_vectors.hpp"
#include "kernels/ops/unary/formula.hpp"

namespace vkdrift {

namespace {

constexpr Parameter workgroup_size = workgroup_size_parameter(128);
constexpr Parameter vectors{
    .name = "vectors", .summary = "four-element vectors per invocation", .fallback = 1, .high = 16};
constexpr auto approximation_names = std::to_array<std::string_view>({"none", "tanh"});

const UnaryFormula& form_of(const UnaryFormula& op, const Problem& problem) {
  return problem.integer("approximate") != 0 ? *op.tanh_form : op;
}

DType arithmetic_of(const Problem& problem, const Precision& precision) {
  return precision.float_arithmetic({problem.inputs.at("x").dtype});
}

std::unique_ptr<Reference> unary_reference(const UnaryFormula& op,
                                           const ReferenceRequest& request) {
  const UnaryFormula& formula = form_of(op, request.problem);
  const Formats formats{arithmetic_of(request.problem, request.precision),
                        request.precision.storage};
  const Textbook textbook = request.admits_vulkan() ? textbook_formula(formula.name) : nullptr;
  const VulkanMath math(formats);
  return reference_by_element([=, &input = request.inputs.at("x")](std::size_t i) {
    const double x = upcast(input.get(i), formats.arithmetic);
    const double value = formula.exact(x);
    const double tail = formula.tail_ulps != nullptr ? formula.tail_ulps(x) : 0;
    return Expectation{value,
                       std::max(formats.formula_bound(value, formula.ulps + tail),
                                textbook != nullptr ? math.bound(value, textbook(math, x)) : 0)};
  });
}

TensorType infer_output(const Problem& problem) {
  return {DType::f32, problem.inputs.at("x").shape};
}

/// `function` is called as an ArrayFunction.
HostCall map_call(auto function) {
  return [function](Tensors tensors, ThreadPool& pool) {
    const bool is_large = outgrows_cache(*tensors[1]);
    pool.for_ranges(tensors[1]->count(), task_size, [&](std::size_t begin, std::size_t end) {
      std::array<Block<float>, 2> spare;
      for_each_block(begin, end, [&](std::size_t first, std::size_t count) {
        const float* x = load_block(*tensors[0], first, count, spare[0].data());
        float* result = block_target(*tensors[1], first, spare[1].data());
        function(x, result, count, is_large && result != spare[1].data());
        store_block(result, count, *tensors[1], first);
      });
    });
  };
}

struct Method {
  std::string_view prefix;  ///< of the shader's function
  float (*UnaryFormula::*on_cpu)(float);
  bool uses_vectors = false;
};

HostCall call_of(const UnaryFormula& formula, const Method& method) {
  if (method.on_cpu == nullptr) return {};
  if (method.uses_vectors) return map_call(vector_function(formula.name));
  return map_call([scalar = formula.*method.on_cpu](const float* x, float* results,
                                                    std::size_t count, bool /*streams*/) {
    std::transform(x, x + count, results, scalar);
  });
}

PlanResult unary_plan(const UnaryFormula& op, const Method& method, const PlanRequest& request) {
  const UnaryFormula& formula = form_of(op, request.problem);
  if (method.on_cpu == nullptr && request.limits.backend == BackendKind::cpu) return no_driver();
  const std::size_t count = ceil_div(request.problem.output().count(), method.uses_vectors ? 4 : 1);
  Launch launch{.shader = "unary/map.comp",
                .arithmetic = arithmetic_of(request.problem, request.precision),
                .invocations = count,
                .workgroup_size = request.param(workgroup_size),
                .defines = {{"FORMULA", fmt::format("{}{}", method.prefix, formula.name)}},
                .arguments = {{"count", count}}};
  if (method.uses_vectors) {
    const std::size_t per_invocation = request.param(vectors);
    launch.invocations =
        ceil_div(count, per_invocation * launch.workgroup_size) * launch.workgroup_size;
    launch.defines["VECTORS"] = std::to_string(per_invocation);
  }
  PlanBuilder plan(request.limits);
  const ViewId x = request.add_input(plan, "x");
  plan.add(std::string(op.name), {reading(x), writing(request.add_output(plan))},
           {.vulkan = std::move(launch), .cpu = call_of(formula, method)});
  return plan.finish();
}

std::vector<Variant> variants_of(const UnaryFormula& formula) {
  std::vector<Variant> variants;
  const auto add = [&](std::string_view name, std::string_view summary, Method method,
                       bool is_hazard = false) {
    variants.push_back({.name = name,
                        .summary = summary,
                        .parameters = method.uses_vectors ? std::vector{workgroup_size, vectors}
                                                          : std::vector{workgroup_size},
                        .build = std::bind_front(unary_plan, formula, method),
                        .is_hazard = is_hazard});
  };
  add("unpacked", "one element per invocation", {"op_", &UnaryFormula::on_cpu});
  add("vec4", "four elements per invocation", {"op_", &UnaryFormula::on_cpu, true});
  if (formula.has_builtin)
    add("builtin", "the driver's bare function", {"builtin_", nullptr}, true);
  if (formula.from_exp != nullptr)
    add("from-exp", "by way of an exp that overflows", {"from_exp_", &UnaryFormula::from_exp},
        true);
  return variants;
}

}  // namespace

void add_unary_ops(std::vector<Op>& ops) {
  const Problem example{.inputs = {{"x", {DType::f32, {1024, 1024}}}}};
  for (const UnaryFormula& formula : unary_formulas()) {
    ops.push_back({.name = formula.name,
                   .summary = formula.summary,
                   .inputs = {{"x", "any dtype"}},
                   .example = example,
                   .outputs = {{.infer = infer_output,
                                .reference = std::bind_front(unary_reference, formula)}},
                   .variants = variants_of(formula),
                   .calls_functions = true});
    if (formula.tanh_form != nullptr)
      ops.back().attrs = {{"approximate", "none, or tanh for the form that uses it; default: none",
                           AttrKind::choice, false, approximation_names}};
  }
}

}  // namespace vkdrift
