#include "kernels/ops/catalog.hpp"

#include <fmt/core.h>

#include <cmath>

#include "kernels/ops/cast/cpu.hpp"

namespace vkdrift {
namespace {

constexpr Parameter workgroup_size = workgroup_size_parameter(256);

TensorType infer_cast(const Problem& problem) {
  return {static_cast<DType>(problem.integer("to")), problem.inputs.at("x").shape};
}

double exact_cast(double x, const Format& to) {
  if (to.kind == Format::Kind::truth) return x != 0 ? 1 : 0;
  if (std::isnan(x)) return to.kind == Format::Kind::real ? x : 0;
  if (to.kind == Format::Kind::integer)
    return std::fmin(std::fmax(std::trunc(x), to.range[0]), to.range[1]);
  const double nearest = to.spacing.round(x);
  return std::isinf(nearest) && to.block_bytes == 1 ? std::copysign(to.spacing.largest(), x)
                                                    : nearest;
}

std::unique_ptr<Reference> cast_reference(const ReferenceRequest& request) {
  return reference_by_element(
      [&x = request.inputs.at("x"),
       &to = format_of(request.precision.stored(request.problem.output().dtype))](std::size_t i) {
        return Expectation{exact_cast(x.get(i), to)};
      });
}

const char* kind_of(const Format& format) {
  if (format.kind == Format::Kind::real) return "REAL";
  if (format.kind == Format::Kind::truth) return "TRUTH";
  return format.range[0] < 0 ? "SIGNED" : "UNSIGNED";
}

Defines describe(const Format& from, const Format& to) {
  Defines defines{{"FROM", kind_of(from)}, {"TO", kind_of(to)}};
  if (to.kind == Format::Kind::real) {
    defines["DIGITS"] = std::to_string(1 - std::ilogb(to.spacing.epsilon));
    defines["SMALLEST_NORMAL"] =
        fmt::format("power_of_two({})", std::ilogb(to.spacing.smallest_normal));
    if (saturates(to.dtype)) defines["LARGEST"] = fmt::format("{:.1f}", to.spacing.largest());
  } else {
    defines["LOWEST"] = fmt::format("({:.0f} - 1)", to.range[0] + 1);
    defines["HIGHEST"] = fmt::format("{:.0f}u", to.range[1]);
  }
  return defines;
}

Plan cast_plan(bool uses_vectors, bool truncates, const PlanRequest& request) {
  PlanBuilder plan(request.limits);
  const ViewId x = request.add_input(plan, "x");
  const ViewId result = request.add_output(plan);
  const DType to = plan.type(result).dtype;
  const std::size_t count = ceil_div(plan.type(x).count(), uses_vectors ? 4 : 1);
  Launch launch{.shader = "cast/cast.comp",
                .invocations = count,
                .workgroup_size = request.param(workgroup_size),
                .defines = describe(format_of(plan.type(x).dtype), format_of(to)),
                .arguments = {{"count", count}}};
  if (uses_vectors) launch.defines["VECTORS"] = "1";
  if (truncates) launch.defines["HAZARD"] = "1";
  plan.add("cast", {reading(x), writing(result)}, {std::move(launch), cast_call(to, truncates)});
  return plan.finish();
}

Variant cast_variant(std::string_view name, std::string_view summary, bool uses_vectors,
                     bool truncates) {
  return {.name = name,
          .summary = summary,
          .parameters = {workgroup_size},
          .build = std::bind_front(cast_plan, uses_vectors, truncates),
          .is_hazard = truncates,
          .takes_unsigned = true};
}

}  // namespace

void add_cast_ops(std::vector<Op>& ops) {
  static const auto targets = transformed(scalar_formats, &Format::name);
  ops.push_back(
      {.name = "cast",
       .summary = "x in another format, rounded to nearest or truncated to a whole number",
       .inputs = {{"x", "any dtype"}},
       .attrs = {{"to", "any dtype that is not quantised", AttrKind::choice, true, targets}},
       .example = {.inputs = {{"x", {DType::f32, {1024, 1024}}}},
                   .attrs = {{"to", static_cast<std::int64_t>(DType::bf16)}}},
       .outputs = {{.infer = infer_cast, .reference = cast_reference}},
       .variants = {cast_variant("unpacked", "converts one element per invocation", false, false),
                    cast_variant("vec4", "four elements per invocation", true, false),
                    cast_variant("truncating", "drops the bits that do not fit", false, true)}});
}

}  // namespace vkdrift
