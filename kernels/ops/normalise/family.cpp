#include "kernels/ops/catalog.hpp"

#include <fmt/core.h>
#include <functional>
#include "kernels/ops/normalise/cpu.hpp"
#include "kernels/ops/normalise/geometry.hpp"

namespace vkdrift {

namespace {

constexpr Parameter workgroup_size = workgroup_size_parameter(128);

constexpr Parameter registers_workgroup_size = workgroup_size_parameter(256);

enum class Method : std::uint8_t { serial, hazard, workgroup, registers };

/// Whether the lines of all its tensors are made of aligned fours.
bool has_whole_vectors(Normalisation kind, const LineGeometry& geometry) {
  return geometry.inner == 1 && geometry.extent % 4 == 0 &&
         (!is_norm(kind) || geometry.scale_stride == 1) &&
         (kind != Normalisation::layer_norm || geometry.bias_stride == 1);
}

/// In few sizes, since each is a pipeline. A line too long for the registers is read again.
void keep_in_registers(Normalisation kind, const LineGeometry& geometry, Launch& launch) {
  const std::size_t extent = geometry.extent;
  constexpr std::size_t fewest = 4;
  constexpr std::size_t most = 64;
  constexpr std::size_t small_workgroup = 32;
  if (extent <= fewest * small_workgroup)
    launch.workgroup_size = std::min(launch.workgroup_size, small_workgroup);
  const std::size_t kept = round_up(ceil_div(extent, launch.workgroup_size), fewest);
  launch.defines["SUBGROUPS"] = "1";
  if (geometry.inner == 1) launch.defines["CONTIGUOUS"] = "1";
  if (kept > most) return;
  launch.defines["KEPT"] = std::to_string(std::max(kept, fewest));
  launch.defines["SPARE"] = std::to_string(fewest);
  if (has_whole_vectors(kind, geometry)) launch.defines["VECTORS"] = "1";
}

HostCall call_of(Normalisation kind, Method method, const LineGeometry& geometry,
                 DType arithmetic) {
  if (method == Method::hazard) return hazardous_normalise_call(kind, geometry, arithmetic);
  return method == Method::registers ? vector_normalise_call(kind, geometry)
                                     : normalise_call(kind, geometry);
}

Launch launch_of(Normalisation kind, Method method, const LineGeometry& geometry,
                 const PlanRequest& request) {
  constexpr std::array shaders{"softmax", "softmax", "layer_norm", "rms_norm"};
  Launch launch{
      .shader = fmt::format("normalise/{}.comp", shaders[static_cast<std::size_t>(kind)]),
      .invocations = geometry.lines,
      .workgroup_size = request.param(workgroup_size),
      .arguments = {
          {"lines", geometry.lines}, {"extent", geometry.extent}, {"inner", geometry.inner}}};
  // Literal strides, so that a line's loads share one address.
  if (is_norm(kind)) {
    launch.arguments["epsilon"] = static_cast<float>(geometry.epsilon);
    launch.defines["SCALE_STRIDE"] = std::to_string(geometry.scale_stride);
  }
  if (kind == Normalisation::layer_norm)
    launch.defines["BIAS_STRIDE"] = std::to_string(geometry.bias_stride);
  if (kind == Normalisation::log_softmax) launch.defines["LOGARITHM"] = "1";
  if (method == Method::registers) keep_in_registers(kind, geometry, launch);
  if (method >= Method::workgroup) {
    launch.invocations *= launch.workgroup_size;
  } else {
    launch.defines["SERIAL"] = "1";
  }
  if (method == Method::hazard) {
    launch.defines["HAZARD"] = "1";
    launch.arithmetic = request.precision.float_arithmetic({request.problem.inputs.at("x").dtype});
  }
  return launch;
}

PlanResult normalise_plan(Normalisation kind, Method method, const PlanRequest& request) {
  const LineGeometry geometry(request.problem);
  const Launch launch = launch_of(kind, method, geometry, request);
  const std::size_t walks = is_norm(kind) ? 5 : 3;
  const std::size_t longest =
      loop_budget / walks * (method >= Method::workgroup ? launch.workgroup_size : 1);
  if (request.limits.backend == BackendKind::vulkan && geometry.extent > longest)
    return Declined{fmt::format("a line of {} is longer than the {} that it can walk",
                                geometry.extent, longest)};

  PlanBuilder plan(request.limits);
  std::vector<Binding> bindings{reading(request.add_input(plan, "x")),
                                writing(request.add_output(plan))};
  if (is_norm(kind)) bindings.push_back(reading(request.add_optional(plan, "scale", 1)));
  if (kind == Normalisation::layer_norm)
    bindings.push_back(reading(request.add_optional(plan, "bias", 0)));
  plan.add("normalise", bindings,
           {.vulkan = launch, .cpu = call_of(kind, method, geometry, launch.arithmetic)});
  return plan.finish();
}

TensorType infer_output(const Problem& problem) {
  std::ignore = LineGeometry(problem);
  return {DType::f32, problem.inputs.at("x").shape};
}

Op op_of(Normalisation kind, std::string_view name, std::string_view summary) {
  const auto variant = [kind](Method method, std::string_view own_name,
                              std::string_view own_summary) {
    return Variant{
        .name = own_name,
        .summary = own_summary,
        .parameters = {method == Method::registers ? registers_workgroup_size : workgroup_size},
        .build = std::bind_front(normalise_plan, kind, method),
        .is_hazard = method == Method::hazard};
  };
  const Problem example{.inputs = {{"x", {DType::f32, {1024, 1024}}}}};
  Op op{.name = name,
        .summary = summary,
        .inputs = {{"x", "any dtype, with at least one axis"}},
        .example = example,
        .outputs = {{.infer = infer_output,
                     .reference = std::bind_front(make_normalise_reference, kind)}},
        .variants = {variant(Method::serial, "serial", "one invocation per line"),
                     variant(Method::workgroup, "tree",
                             "a workgroup per line, meeting in shared memory"),
                     variant(Method::registers, "registers",
                             "tuned: the line stays in registers; on the CPU vectors")},
        .calls_functions = true};
  if (!is_norm(kind)) {
    op.attrs = {{"axis", "negative counts from the end; default: -1", AttrKind::integer}};
    op.variants.push_back(variant(Method::hazard, "no-maximum", "exponentials of x itself"));
    return op;
  }
  const auto add_optional = [&](std::string_view input) {
    op.inputs.push_back(
        {.name = input, .summary = "as long as the last axis, or one value", .optional = true});
  };
  add_optional("scale");
  if (kind == Normalisation::rms_norm) {
    op.attrs = {{"epsilon", "added to the mean square; default: 1e-5", AttrKind::real}};
    op.variants.push_back(
        variant(Method::hazard, "half-squares", "squares in half, which overflow from 256 on"));
    return op;
  }
  add_optional("bias");
  op.attrs = {{"epsilon", "added to the variance; default: 1e-5", AttrKind::real}};
  op.variants.push_back(
      variant(Method::hazard, "one-pass", "the mean square less the squared mean"));
  return op;
}

}  // namespace

void add_normalise_ops(std::vector<Op>& ops) {
  ops.push_back(op_of(Normalisation::softmax, "softmax", "exp(x) over its sum along an axis"));
  ops.push_back(op_of(Normalisation::log_softmax, "log_softmax", "the logarithm of softmax"));
  ops.push_back(op_of(Normalisation::layer_norm, "layer_norm",
                      "(x - mean) / sqrt(variance + epsilon) * scale + bias, along the last axis"));
  ops.push_back(op_of(Normalisation::rms_norm, "rms_norm",
                      "x / sqrt(mean square + epsilon) * scale, along the last axis"));
}

}  // namespace vkdrift
