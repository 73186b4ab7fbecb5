#include "kernels/plan/backend.hpp"

#include "kernels/ops/layout/kernels.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

TEST_CASE("an output starts poisoned, so what a kernel skips shows") {
  for (const BackendKind kind : all_backends) {
    for (const Format& format : scalar_formats) {
      const DType dtype = format.dtype;
      Backend& device = backend(kind);
      PlanBuilder builder(device.limits());
      builder.add(
          "all but the last",
          {reading(builder.constant("one", dtype, 1)), writing(builder.output({dtype, {7}}))},
          tile_kernel({dtype, {6}}));
      const Plan plan = builder.finish();
      if (device.why_unsupported(plan)) continue;
      const auto execution = device.prepare(plan, {});
      execution->run();
      const Tensor output = execution->read(plan.output());
      CHECK(output.get(5) == 1);
      CHECK(output.is_poison(6));
    }
  }
}

TEST_CASE("a write past the end shows in the guard zone, until a reset") {
  for (const BackendKind kind : all_backends) {
    for (const Format& format : scalar_formats) {
      const DType dtype = format.dtype;
      Backend& device = backend(kind);
      PlanBuilder builder(device.limits());
      builder.add(
          "too many",
          {reading(builder.constant("one", dtype, 1)), writing(builder.output({dtype, {8}}))},
          tile_kernel({dtype, {11}}));
      const Plan plan = builder.finish();
      if (device.why_unsupported(plan)) continue;
      const auto execution = device.prepare(plan, {});
      execution->run();
      CHECK(execution->stray_writes(plan.output()).count == 3);
      CHECK(execution->stray_writes(plan.output()).first == 8);
      execution->reset({.zones = Poison::lowest});
      CHECK(execution->stray_writes(plan.output()).count == 0);
      CHECK(execution->read(plan.output()).is_poison(0));
    }
  }
}

TEST_CASE("a tensor larger than the staging buffer arrives whole") {
  const TensorType type{DType::i32, {9000001}};
  NamedTensors inputs;
  inputs.emplace("x", TensorSource{type, RandomSpec{.low = 0, .high = 1e9}}.make(0, pool()));
  for (const BackendKind kind : all_backends) {
    PlanBuilder builder(backend(kind).limits());
    builder.add("copy", {reading(builder.input("x", type)), writing(builder.output(type))},
                copy_kernel(type));
    const Plan plan = builder.finish();
    const auto execution = backend(kind).prepare(plan, inputs);
    execution->run();
    CHECK((values_of(execution->read(plan.output())) == values_of(inputs.at("x"))));
  }
}

TEST_CASE("timed batches reset their accumulators, and leave the result as it was") {
  const auto cases =
      load_config(config_of(R"("op": "scatter_nd", "attrs": {"shape": [2]}, "inputs": {
      "indices": {"dtype": "i32", "shape": [5], "fill": 1},
      "updates": {"dtype": "i32", "shape": [5], "fill": 3}})"));
  for (const Trial& trial : expand_trials(cases, {})) {
    const Plan plan = plan_of(trial, backend(trial.backend).limits());
    const Workload workload(trial, pool());
    const auto execution = backend(trial.backend).prepare(plan, workload.inputs());
    execution->run();
    for (int sample = 0; sample < 2; ++sample) CHECK(execution->time(Phase::op, 3) > 0);
    CHECK(values_of(execution->read(plan.output())) == std::vector<double>{0, 15});
  }
  CHECK(take_validation_messages() == "");
}

TEST_CASE("a preparation that fails frees its buffers") {
  for (const BackendKind kind : all_backends) {
    const TensorType type{DType::f32, {4}};
    PlanBuilder builder(backend(kind).limits());
    builder.add("copy", {reading(builder.input("x", type)), writing(builder.output(type))},
                copy_kernel(type));
    const Plan plan = builder.finish();
    CHECK_THROWS_AS(backend(kind).prepare(plan, {}), std::logic_error);
    CHECK(backend(kind).live_allocations() == 0);
  }
}

}  // namespace
}  // namespace vkdrift::test
