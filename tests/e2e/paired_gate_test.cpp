#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/support/cases.hpp"
#include "tests/support/own_shader.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {

namespace {

using Json = nlohmann::json;

struct Checkouts : OwnShader {
  Checkouts() {
    write_shader();
    write_config();
    REQUIRE(shell("mkdir old && cp mine.comp c.json old").exit_code == 0);
  }
};

TEST_CASE_FIXTURE(Checkouts,
                  "old and new configs are timed in pairs, and gated on drift and coverage") {
  const Finished same = shell(
      "vkdrift run c.json --against old --time-threshold 900 --time-budget 0.01 --json r.json "
      "--validation-layers");
  CHECK_MESSAGE(same.exit_code == 0, same.out, same.err);
  const Json results = Json::parse(read_file(path() / "r.json"));
  CHECK(results["results"].size() == 1);
  CHECK(results["comparison"][0]["time"]["ratio"] > 0);

  write_shader(add_buffers,
               "if (i < y.length()) y[i] = uintBitsToFloat(floatBitsToUint(a[i] + b[i]) ^ (i == 7 "
               "? 1 : 0));");
  const Finished drifting = shell("vkdrift run c.json --against old/c.json --no-timing");
  CHECK(drifting.exit_code == 1);
  CHECK_CONTAINS(drifting.out, "drift grew");

  write_shader();
  write(
      "old/c.json",
      config_of(
          std::string(add_case) +
          R"(, "backends": ["vulkan"], "variants": ["vec4", {"name": "mine", "shader": "mine.comp"}])"));
  CHECK_CONTAINS(shell("vkdrift run c.json --against old --no-timing").out, "1 missing");
  CHECK(shell("vkdrift run c.json --against old --no-timing --variant mine").exit_code == 0);
}

TEST_CASE_FIXTURE(Checkouts, "a gate that compared nothing does not pass") {
  REQUIRE(
      shell(
          R"(vkdrift run c.json --no-timing --json untimed.json && sed 's/suite/other/' c.json > other.json &&
      sed 's/"seed": 0/&, "interrupted": true/' untimed.json > cut.json && sed 's,suite/,gone/,' untimed.json > gone.json)")
          .exit_code == 0);
  for (const auto& [command, cause] :
       {std::pair("run other.json --baseline untimed.json", "none of this run's rows"),
        {"run other.json --against old", "none of this run's rows"},
        {"run c.json --baseline untimed.json --time-threshold 5", "the baseline has none"},
        {"run c.json --against old --no-timing --time-threshold 5", "no times to gate"},
        {"run c.json --time-threshold 5", "requires --baseline or --against"},
        {"run c.json --against old --baseline untimed.json", "remove one"},
        {"run c.json --no-timing --benchmark-json b.json", "needs times"},
        {"report untimed.json --benchmark-json b.json", "needs times"},
        {"compare gone.json untimed.json", "no row ran both"},
        {"compare untimed.json untimed.json --time-threshold 5", "no row has times"},
        {"compare untimed.json cut.json", "was interrupted"}}) {
    const Finished gate = shell(fmt::format("vkdrift {}", command));
    CHECK_MESSAGE(gate.exit_code >= 2, std::string(command));
    CHECK_CONTAINS(gate.err, cause);
    CHECK(!contains(gate.out, "no regression"));
  }
  CHECK(shell("vkdrift run other.json --baseline untimed.json --no-timing --allow-missing")
            .exit_code == 0);
  CHECK(shell("vkdrift compare gone.json untimed.json --allow-missing").exit_code == 0);
  CHECK_CONTAINS(shell("vkdrift compare untimed.json untimed.json --time-threshold 5 --json "
                       "r.json; vkdrift report r.json --junit /dev/stdout")
                     .out,
                 R"(<error type="gate")");
}

TEST_CASE_FIXTURE(Checkouts,
                  "no earlier report outlives a failed run, and nothing else is removed") {
  const std::string writing =
      " --no-timing --json r.json --junit j.xml --markdown m.md --html p.html";
  REQUIRE(shell("vkdrift run c.json" + writing).exit_code == 0);
  write("notes.md", "### My notes");
  CHECK(shell("vkdrift run c.json --repeat 0" + writing).exit_code == 2);
  CHECK(shell("vkdrift run absent.json --markdown notes.md --html c.json").exit_code == 2);
  CHECK(shell("ls").out == "c.json\nmine.comp\nnotes.md\nold\nr.json\n");
}

TEST_CASE_FIXTURE(Checkouts, "a shard does not pass against another shard's results") {
  const std::string run = "vkdrift run c.json --backend cpu --variant vec4,unpacked --no-timing ";
  REQUIRE(
      shell(run + "--shard 1/2 --json 1.json && " + run + "--shard 2/2 --json 2.json").exit_code ==
      0);
  CHECK(shell(run + "--shard 1/2 --baseline 1.json").exit_code == 0);
  CHECK(shell(run + "--shard 1/2 --baseline 2.json").exit_code == 3);
  CHECK(shell("vkdrift compare 1.json 2.json").exit_code == 3);
}

TEST_CASE_FIXTURE(Checkouts, "merge refuses timed shards with untimed ones") {
  const Finished merged = shell(
      "run='vkdrift run c.json --backend cpu --variant vec4,unpacked --time-budget 0.001'; $run "
      "--shard 1/2 --json 1.json; "
      "$run --shard 2/2 --no-timing --json 2.json; vkdrift merge 1.json 2.json --json all.json");
  CHECK(merged.exit_code == 2);
  CHECK_CONTAINS(merged.err, "1.json has times, and 2.json has none");
}

TEST_CASE_FIXTURE(Checkouts,
                  "a row that cannot be judged says so in every report, and wins no tuning") {
  write(
      "nan.json",
      config_of(
          R"("op": "sqrt", "backends": ["cpu"], "inputs": {"x": {"dtype": "f32", "shape": [9], "fill": -1}})"));
  CHECK_CONTAINS(
      shell("vkdrift run nan.json --no-timing --json r --junit j --markdown m --html p").out,
      "cannot tell right from wrong");
  for (const char* file : {"r", "j", "m", "p"})
    CHECK_CONTAINS(read_file(path() / file), "so no value is checked");
  const Finished tuned = shell("vkdrift tune nan.json --output tuned.json");
  CHECK(tuned.exit_code == 1);
  CHECK_CONTAINS(tuned.out, "no winner");
}

TEST_CASE_FIXTURE(Checkouts,
                  "explain sees a NaN that is made of -inf, and knows an op without built-ins") {
  write_shader(
      "layout(binding = 0) buffer X { float x[]; }; layout(binding = 1) buffer Y { float y[]; };",
      "if (i < 2) y[i] = x[i] - x[1];");
  write_config(
      "",
      R"("op": "mine", "inputs": {"x": {"dtype": "f32", "shape": [2], "fill": "-inf"}}, "expected": {"dtype": "f32", "shape": [2], "fill": 1})");
  const std::string said = shell("vkdrift explain c.json").out;
  CHECK_CONTAINS(said, "The first NaN");
  CHECK(!contains(said, "built-in"));
}

}  // namespace

}  // namespace vkdrift::test
