#include "kernels/ops/catalog.hpp"

#include <fmt/core.h>

#include <cmath>

#include "kernels/ops/rope/geometry.hpp"

namespace vkdrift {
namespace {

constexpr Parameter workgroup_size = workgroup_size_parameter(128);
constexpr Parameter heads_per_invocation{"heads", "heads that share an invocation's angles", 4, 1,
                                         64};

Launch rope_launch(const RopeGeometry& geometry, const PlanRequest& request) {
  const bool is_tuned = request.has(heads_per_invocation);
  const std::size_t heads = is_tuned ? request.param(heads_per_invocation) : 1;
  // A unit is two runs of `lanes` elements, which hold whole pairs.
  const std::size_t lanes = is_tuned && geometry.pairs % 4 == 0 && geometry.dim % 4 == 0 ? 4 : 1;
  const std::size_t units = ceil_div(geometry.dim, 2 * lanes);
  const std::size_t count =
      geometry.batches * ceil_div(geometry.heads, heads) * geometry.tokens * units;
  // The head has so few bits that its multiples are exact.
  const double step = -std::log(geometry.base) / static_cast<double>(geometry.pairs);
  const double head = f16_format.round(step);
  Launch launch{.shader = "rope/rope.comp",
                .invocations = count,
                .workgroup_size = request.param(workgroup_size),
                .defines = {{"HEADS", fmt::format("{}u", heads)}},
                .arguments = {{"count", count},
                              {"heads", geometry.heads},
                              {"tokens", geometry.tokens},
                              {"width", geometry.dim / lanes},
                              {"turning", geometry.pairs / lanes},
                              {"batch_stride", geometry.batch_stride},
                              {"step_head", static_cast<float>(head)},
                              {"step_rest", static_cast<float>(step - head)}}};
  if (lanes == 4) launch.defines["VECTORS"] = "1";
  if (geometry.interleaved) launch.defines["INTERLEAVED"] = "1";
  if (geometry.has_tables) launch.defines["TABLES"] = "1";
  return launch;
}

PlanResult rope_plan(bool angles_in_half, const PlanRequest& request) {
  const RopeGeometry geometry(request.problem);
  if (angles_in_half && geometry.has_tables) return Declined{"it needs positions, not tables"};
  Launch launch = rope_launch(geometry, request);
  if (angles_in_half) launch.defines["HAZARD"] = "1";
  PlanBuilder plan(request.limits);
  std::vector<Binding> bindings{reading(request.add_input(plan, "x")),
                                writing(request.add_output(plan))};
  for (const char* name : {"positions", "cos", "sin"}) {
    if (request.problem.inputs.contains(name))
      bindings.push_back(reading(request.add_input(plan, name)));
  }
  plan.add("rope", bindings, {std::move(launch), rope_call(geometry, angles_in_half)});
  return plan.finish();
}

TensorType infer_rope(const Problem& problem) {
  std::ignore = RopeGeometry(problem);
  return {DType::f32, problem.inputs.at("x").shape};
}

}  // namespace

void add_rope_ops(std::vector<Op>& ops) {
  const auto optional = [](std::string_view name, std::string_view summary) {
    return InputSpec{.name = name, .summary = summary, .optional = true};
  };
  ops.push_back(
      {.name = "rope",
       .summary = "rotary embedding: pair j turns by position * base^(-2j / rotary_dim)",
       .inputs = {{"x", "[batch, heads, seq, dim]"},
                  optional("positions", "i32, [seq] or [batch, seq]"),
                  optional("cos", "in place of positions: [batch, seq, rotary_dim / 2]"),
                  optional("sin", "like cos")},
       .attrs = {{"base", "default: 10000", AttrKind::real},
                 {"rotary_dim", "the elements that turn; default: dim", AttrKind::integer},
                 {"interleaved", "pairs are neighbours, not rotary_dim / 2 apart; default: false",
                  AttrKind::flag}},
       .example = {.inputs = {{"x", {DType::f32, {1, 32, 512, 64}}},
                              {"positions", {DType::i32, {512}}}}},
       .outputs = {{.infer = infer_rope, .reference = make_rope_reference}},
       .variants = {{.name = "unpacked",
                     .summary = "one pair per invocation",
                     .parameters = {workgroup_size},
                     .build = std::bind_front(rope_plan, false)},
                    {.name = "vec4",
                     .summary = "four pairs per invocation, in several heads",
                     .parameters = {workgroup_size, heads_per_invocation},
                     .build = std::bind_front(rope_plan, false)},
                    {.name = "half-angles",
                     .summary = "angles that are rounded to half",
                     .parameters = {workgroup_size},
                     .build = std::bind_front(rope_plan, true),
                     .is_hazard = true}},
       .calls_functions = true});
}

}  // namespace vkdrift
