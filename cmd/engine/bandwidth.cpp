#include "cmd/engine/bandwidth.hpp"

#include "cmd/config/tensor_source.hpp"
#include "kernels/ops/layout/kernels.hpp"

namespace vkdrift {
namespace {

Plan copy_plan(const TensorType& type, const Limits& limits) {
  PlanBuilder plan(limits);
  plan.add("copy", {reading(plan.input("x", type)), writing(plan.output(type))}, copy_kernel(type));
  return plan.finish();
}

}  // namespace

std::optional<double> measure_copy_bandwidth(Backend& backend, Timer& timer, ThreadPool& pool) {
  const std::size_t wanted = std::size_t{1} << (backend.device().type == "cpu" ? 24U : 26U);
  for (std::size_t count = wanted; count > 0; count /= 2) {
    const TensorType type{.dtype = DType::f32, .shape = {count}};
    const Plan plan = copy_plan(type, backend.limits());
    if (backend.why_unsupported(plan)) continue;

    // Random, because some memory moves constant data faster.
    NamedTensors inputs;
    inputs.emplace("x", TensorSource{.type = type, .values = RandomSpec{}}.make(0, pool));
    const auto execution = backend.prepare(plan, inputs);
    execution->run();
    return timer.time(*execution, plan, backend.device()).gb_per_s;
  }
  return std::nullopt;
}

}  // namespace vkdrift
