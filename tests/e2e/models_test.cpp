// The ops of models, against answers from elsewhere and at their real shapes.

#include <fmt/core.h>

#include "cmd/config/loader.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/test.hpp"
#include "tests/support/tool.hpp"

namespace vkdrift::test {
namespace {

TEST_CASE("ONNX's cases of the ops of models pass") {
  const std::string file =
      environment("VKDRIFT_TEST_CASES", "../shared/cases") + "/models/onnx.json";
  if (!std::filesystem::exists(file)) {
    MESSAGE("not run: there is no ", file);
    return;
  }
  const Finished run = Workspace().shell(
      fmt::format("vkdrift run '{}' --no-timing", std::filesystem::absolute(file).string()));
  CHECK_MESSAGE(run.exit_code == 0, run.out, run.err);
  CHECK(!contains(run.out, "skipped"));
}

TEST_CASE_FIXTURE(Workspace, "random awkward shapes agree with NumPy") {
  const Finished run = shell(fmt::format(
      R"(/usr/bin/python3 "$PROJECT/tests/peers/numpy_cases.py" . --count {} &&
         vkdrift run numpy.json --backend cpu --no-timing)",
      draws(40)));
  CHECK_MESSAGE(run.exit_code == 0, run.out, run.err);
  CHECK(!contains(run.out, "skipped"));
}

TEST_CASE_FIXTURE(Workspace, "a row with quantised weights is explained, shrunk and replayed") {
  write("c.json",
        config_of(R"("op": "matmul", "attrs": {"transpose_b": true}, "backends": ["vulkan"],
      "inputs": {"a": {"dtype": "f32", "shape": [2, 160], "random": {}},
                 "b": {"dtype": "q4_0", "shape": [4, 160], "random": {}}}, "variants": ["lost-block"])"));
  CHECK_CONTAINS(shell("vkdrift explain c.json").out, "multiply");
  CHECK(shell("vkdrift shrink c.json --output small.json && vkdrift run small.json --no-timing")
            .exit_code == 1);
  CHECK(shell("vkdrift repro c.json --output bundle").exit_code == 0);
  CHECK(std::filesystem::file_size(path() / "bundle/buffer-1.bin") == std::size_t{4} * 5 * 18);
}

TEST_CASE("every layer of the models' suites has a plan for a GPU") {
  ConfigLoader loader(0, pool());
  loader.add_path("configs/models");
  const std::vector<Case> cases = loader.finish();
  const Limits gpu{.work_budget = std::size_t{1} << 38U, .cuts_loops_short = false};
  const std::vector<Trial> trials = expand_trials(cases, {.backends = {"vulkan"}});
  for (const Trial& trial : trials)
    CHECK_MESSAGE(std::holds_alternative<Plan>(plan_for(trial, gpu)), trial.id);
  CHECK(trials.size() > cases.size());
}

}  // namespace
}  // namespace vkdrift::test
