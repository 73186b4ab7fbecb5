#include <algorithm>
#include <map>
#include <string>

#include "cmd/config/loader.hpp"
#include "cmd/engine/checks.hpp"
#include "kernels/ops/catalog.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/random_cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

/// A second run starts from what the first left behind, as every timed run does.
void check_trial(const Trial& trial, const Workload& workload) {
  INFO(trial.id);
  Backend& device = backend(trial.backend);
  const Plan plan = plan_of(trial, device.limits());
  if (const auto why = device.why_unsupported(plan)) {
    CHECK_CONTAINS(*why, "the device lacks");
    return;
  }
  auto execution = device.prepare(plan, workload.inputs());
  CHECK(device.live_allocations() == plan.allocations.size());
  for (int run = 0; run < 2; ++run) {
    execution->run();
    const Checked found = check_runs(*execution, plan, workload, {});
    const Verdict verdict = verdict_of(found.findings, {});
    check_passes({.id = trial.id,
                  .status = verdict.status,
                  .reason = verdict.reason,
                  .drift = found.outputs[0].drift});
  }
  execution.reset();
  CHECK(device.live_allocations() == 0);
}

void check_random_case(const Op& op, std::uint64_t seed) {
  const std::string members = random_case(op, seed);
  INFO("seed ", seed, ": ", members.substr(0, 600));
  const std::vector<Case> cases = load_config(config_of(members));
  for (const Precision& precision : all_precisions) {
    // Drawn parameters make new shaders, which lavapipe is slow to compile.
    if (contains(members, "params") && precision != all_precisions[seed % all_precisions.size()])
      continue;
    const auto trials = expand_trials(cases, {.precisions = {std::string(precision.name)}});
    const Workload workload(trials.front(), pool());
    for (const Trial& trial : trials) check_trial(trial, workload);
  }
  CHECK(take_validation_messages() == "");
}

TEST_CASE("every variant passes random cases, leaves its inputs alone and frees its buffers") {
  // Ops with the same variants share their kernels, so they share the cases too.
  const std::size_t cases_per_family = draws(48);
  const auto family_of = [](const Op& op) { return op.variants.front().summary; };
  std::map<std::string_view, std::size_t> family_sizes;
  for (const Op& op : catalog()) ++family_sizes[family_of(op)];

  std::uint64_t seed = std::stoull(environment("VKDRIFT_TEST_SEED", "0")) * 1000000;
  for (const Op& op : catalog()) {
    const std::size_t count = ceil_div(cases_per_family, family_sizes[family_of(op)]);
    // Fewer draws are the first of more, so that the sanitizers' run finds its shaders compiled.
    for (std::size_t i = 0; i < count; ++i) check_random_case(op, seed + i);
    seed += 10001;
  }
}

TEST_CASE("no sound variant fails under another seed") {
  ConfigLoader loader(0, pool());
  loader.add_path("configs/benchmarks/soundness.json");
  const std::vector<Case> cases = loader.finish();
  for (const Op& op : catalog()) {
    CHECK_MESSAGE(
        std::any_of(cases.begin(), cases.end(), [&](const Case& one) { return one.op == &op; }),
        op.name);
  }
  const std::int64_t seeds =
      std::stoll(environment("VKDRIFT_TEST_SEED_COUNT", std::to_string(draws(2)).c_str()));
  const std::int64_t first = std::stoll(environment("VKDRIFT_TEST_SEED", "0"));

  Evaluator evaluator(pool());
  double most_used = 0;
  std::size_t rows = 0;
  for (std::int64_t seed = first; seed < first + seeds; ++seed) {
    INFO("seed ", seed);
    for (const Trial& trial : expand_trials(cases, {.seed = seed})) {
      const Row row = evaluator.evaluate(trial, backend(trial.backend)).row;
      if (row.reason.starts_with("the device lacks")) continue;
      check_passes(row);
      most_used = std::max(most_used, required(row.drift).bound_used);
      ++rows;
    }
  }
  MESSAGE(rows, " rows used up to ", most_used, " of a bound");
  CHECK(take_validation_messages() == "");
}

TEST_CASE(
    "plans hold on a device with few workgroups along x, narrow images and no 8-bit storage") {
  Backend& device = backend(BackendKind::vulkan);
  const Limits cramped{.max_workgroups = 3, .max_image_size = 64, .byte_storage = false};
  std::size_t folded = 0;
  for (const Op& op : catalog()) {
    for (std::uint64_t seed = 0; seed < draws(2); ++seed) {
      const auto cases = load_config(config_of(random_case(op, 31 * op.name.size() + seed)));
      for (Trial trial : expand_trials(cases, {.backends = {"vulkan"}})) {
        trial.params["workgroup_size"] = 5;
        const Plan plan = plan_of(trial, cramped);
        if (device.why_unsupported(plan)) continue;
        for (const Pass& pass : plan.passes) {
          const auto* dispatch = std::get_if<Dispatch>(&pass.work);
          folded += dispatch != nullptr && dispatch->workgroups[1] > 1 ? 1 : 0;
        }
        const Workload workload(trial, pool());
        const auto execution = device.prepare(plan, workload.inputs());
        execution->run();
        CHECK_MESSAGE(workload.check(execution->read(plan.output())).mismatches == 0, op.name, " ",
                      trial.id);
      }
    }
  }
  CHECK(folded > 25 * draws(2));
  CHECK(take_validation_messages() == "");
}

}  // namespace
}  // namespace vkdrift::test
