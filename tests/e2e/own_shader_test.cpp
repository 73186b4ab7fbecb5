#include "tests/support/own_shader.hpp"
#include <nlohmann/json.hpp>
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

TEST_CASE_FIXTURE(OwnShader, "a subgroup size that the device lacks skips the row") {
  write_shader();
  write_config(R"("subgroup_size": 1024)");
  CHECK_CONTAINS(shell("vkdrift run c.json --no-timing").out, "the device lacks subgroups of 1024");
}

TEST_CASE_FIXTURE(OwnShader, "a shader's mistake exits 2 even without a driver") {
  write_shader("oops");
  write_config();
  const Finished run =
      shell("VK_DRIVER_FILES=none.json VK_ICD_FILENAMES=none.json vkdrift run c.json");
  CHECK(run.exit_code == 2);
  CHECK_CONTAINS(run.err, "c.json:2: cases[0].variants[0].shader: ./mine.comp:2: error");
}

TEST_CASE_FIXTURE(OwnShader,
                  "tune lets no wrong candidate win, and its config runs from another folder") {
  // Doing less is faster.
  write_shader(add_buffers, "if (i < y.length() / PART) y[i] = a[i] + b[i];");
  write_config(R"("params": {"part": [1, 2, 500]}, "defines": {"PART": "{part}"})");
  const Finished tuned =
      shell("mkdir out && vkdrift tune c.json --budget 600 --output out/t.json --json r.json");
  CHECK(tuned.exit_code == 0);
  CHECK_CONTAINS(tuned.out, "tried 3 of 3 candidates");
  const Finished run = shell("cd out && vkdrift run t.json --no-timing");
  CHECK_CONTAINS(run.out, "mine part=1 ");
  CHECK_CONTAINS(run.out, "1 row: 1 pass");

  const Finished hopeless = shell("vkdrift tune c.json --filter '*=2' --output none.json");
  CHECK(hopeless.exit_code == 1);
  CHECK_CONTAINS(hopeless.out, "no candidate passes");
  CHECK(!std::filesystem::exists(path() / "none.json"));
  CHECK(shell("vkdrift tune c.json --output mine.comp").exit_code == 2);
}

TEST_CASE_FIXTURE(OwnShader,
                  "a swept case has a row for each point, and says which variant leads") {
  write(
      "c.json",
      config_of(
          R"("op": "scatter_nd", "sweep": {"n": [4, 64]}, "attrs": {"shape": ["n"]}, "backends": ["cpu"], "variants": ["cas", "gather"],
      "inputs": {"indices": {"dtype": "i32", "shape": ["2 * n"], "random": {"high": "n"}}, "updates": {"dtype": "f32", "shape": ["2 * n"], "random": {}}})"));
  const Finished run = shell("vkdrift run c.json --json r.json");
  CHECK(run.exit_code == 0);
  CHECK_CONTAINS(run.out, "suite/case n=64  scatter_nd(i32 [128], f32 [128])");
  CHECK_CONTAINS(run.out, "the fastest along the sweep");
  const auto last = nlohmann::json::parse(read_file(path() / "r.json"))["results"].at(3);
  CHECK(last["id"] == "suite/case/cpu/gather/f32/n=64");
  CHECK(last["sweep"]["n"] == 64);
  CHECK(shell("vkdrift tune c.json --output t.json && vkdrift run t.json --no-timing | grep '2 "
              "rows: 2 pass'")
            .exit_code == 0);
}

TEST_CASE_FIXTURE(OwnShader, "the reference variant is no candidate for tuning") {
  write_shader(add_buffers, "if (i < y.length()) y[i] = a[i] + b[i] + OFF;");
  write("c.json", config_of(fmt::format(R"("op": "own_add", "inputs": {{"a": {0}, "b": {0}}},
      "output": {{"dtype": "f32", "shape": [3]}}, "reference": "right", "variants": [
        {{"name": "wrong", "shader": "mine.comp", "defines": {{"OFF": 1}}}},
        {{"name": "right", "shader": "mine.comp", "defines": {{"OFF": 0}}}}])",
                                        tensor_json("f32", {3}, R"("fill": 1)"))));
  const Finished tuned = shell("vkdrift tune c.json");
  CHECK(tuned.exit_code == 1);
  CHECK_CONTAINS(tuned.out, "tried 1 of 1");
}

}  // namespace
}  // namespace vkdrift::test
