#include "cmd/engine/evaluator.hpp"

#include <algorithm>
#include "cmd/config/tensor_source.hpp"
#include "cmd/measure/rounds.hpp"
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
    // The best round, since it is a ceiling and a busy moment would lower it for the whole run.
    const Timing time = timer.round(*execution, plan);
    double best = time.gb_per_s;
    // Slow rounds outlast such a moment, and six of them would hold up every run on lavapipe.
    constexpr double most_sample_ns = 100e6;
    for (std::size_t round = 1;
         round < least_rounds && static_cast<double>(round) * time.median_ns < most_sample_ns;
         ++round)
      best = std::max(best, timer.round(*execution, plan, time.batch).gb_per_s);
    return best;
  }
  return std::nullopt;
}

}  // namespace vkdrift
