#include <nlohmann/json.hpp>
#include "cmd/results/json.hpp"
#include "kernels/tensor/hash.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/own_shader.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

using Json = nlohmann::json;

struct Gated : OwnShader {
  Gated() {
    write_shader();
    write_config();
  }

  [[nodiscard]] Json json(const std::string& file) const {
    return Json::parse(read_file(path() / file));
  }
  void succeed(const std::string& command) const {
    const Finished finished = shell(command);
    REQUIRE_MESSAGE(finished.exit_code == 0, command, "\n", finished.out, finished.err);
  }
};

TEST_CASE_FIXTURE(Gated,
                  "a shader that lost accuracy inside its tolerance fails against its baseline") {
  write_config("", std::string(add_case) + R"(, "tolerance": {"abs": 1e-3})");
  succeed(
      "vkdrift run c.json --no-timing --json old.json && vkdrift run c.json --no-timing --baseline "
      "old.json");
  write_shader(add_buffers, "if (i < y.length()) y[i] = a[i] + b[i] * 1.00001;");
  const Finished run = shell("vkdrift run c.json --no-timing --baseline old.json --json new.json");
  CHECK(run.exit_code == 1);
  CHECK_CONTAINS(run.out, "max ULP grew from 0.5");
  CHECK_CONTAINS(run.out, "instructions");
  CHECK(json("new.json")["results"][0]["status"] == "pass");
  CHECK(json("new.json")["comparison"][0]["fails"] == true);
  CHECK(shell("vkdrift compare old.json new.json").exit_code == 1);
  CHECK(shell("vkdrift compare new.json old.json").exit_code == 0);
  CHECK(shell("vkdrift compare old.json new.json --drift-threshold 1e12%").exit_code == 0);
}

// The baseline's times are made up, a million times off, so the machine's speed decides nothing.
TEST_CASE_FIXTURE(Gated, "suspects are measured again before the run fails, and only they") {
  succeed(
      "vkdrift run c.json --variant vec4,packed --backend cpu --time-budget 0.01 --json old.json");
  Json old = json("old.json");
  for (std::size_t i = 0; i < 2; ++i) {
    const double ns = i == 0 ? 1e-3 : 1e9;
    old["results"][i]["time"] = {{"median_ns", ns}, {"samples_ns", std::vector(30, ns)}};
  }
  write("old.json", old.dump());
  const Finished run = shell(
      "vkdrift run c.json --variant vec4,packed --backend cpu --time-budget 0.01 --baseline "
      "old.json --retries 2 --json new.json");
  CHECK(run.exit_code == 1);
  CHECK_CONTAINS(run.out, "Measuring 1 suspect again (2 of 2)");
  CHECK_CONTAINS(run.out, "1 faster, 1 slower");
}

TEST_CASE_FIXTURE(
    Gated,
    "rows that a run's flags leave out are not missing, and those that its config lost are") {
  succeed("vkdrift run c.json --no-timing --variant mine,vec4 --json old.json");
  succeed("vkdrift run c.json --no-timing --variant vec4 --backend cpu --baseline old.json");
  const Finished run = shell("vkdrift run c.json --no-timing --baseline old.json --junit j.xml");
  CHECK(run.exit_code == 1);
  CHECK_CONTAINS(run.out, "2 missing");
  CHECK_CONTAINS(read_file(path() / "j.xml"), R"(tests="3" failures="2")");
  succeed("vkdrift run c.json --no-timing --baseline old.json --allow-missing");
}

TEST_CASE_FIXTURE(Gated,
                  "a gate that failed is still failed when its results are merged or shown") {
  write_config("", std::string(add_case) + R"(, "tolerance": {"abs": 1e-3})");
  succeed("vkdrift run c.json --no-timing --variant mine,vec4 --json old.json");
  write_shader(add_buffers, "if (i < y.length()) y[i] = a[i] + b[i] * 1.00001;");
  REQUIRE(shell("vkdrift run c.json --no-timing --baseline old.json --json new.json --junit "
                "run.xml --markdown run.md")
              .exit_code == 1);
  succeed(
      "vkdrift merge new.json --json merged.json && vkdrift report merged.json --markdown m.md "
      "--junit j.xml");
  CHECK(json("merged.json")["comparison"] == json("new.json")["comparison"]);
  CHECK(read_file(path() / "m.md") == read_file(path() / "run.md"));
  CHECK_CONTAINS(read_file(path() / "m.md"), "vkdrift failed");
  CHECK_CONTAINS(read_file(path() / "j.xml"), R"(tests="3" failures="3")");
  CHECK_CONTAINS(shell("vkdrift report new.json --filter '*mine*'").out,
                 "regression against the baseline: 1 with more drift\n");
  CHECK(!contains(shell("vkdrift report new.json old.json").out, "against the baseline"));
}

TEST_CASE_FIXTURE(Gated, "shards of two versions of a shader or a config do not merge") {
  const std::string shard = "vkdrift run c.json --no-timing --variant mine,vec4 --shard ";
  const std::string second = shard + "2/2 --json 2.json && vkdrift merge 1.json 2.json";
  succeed(shard + "1/2 --json 1.json && " + second);
  write_shader(add_buffers, "if (i < y.length()) y[i] = b[i] + a[i];");
  CHECK_CONTAINS(shell(second).err, "differ in their configs, shaders");
  write_shader();
  CHECK_CONTAINS(shell("sed -i s/143/99/g c.json && " + second).err, "differ in their configs");
  CHECK_CONTAINS(shell("vkdrift report 1.json").out, "This leaves out 1 other shard.");
}

TEST_CASE_FIXTURE(Gated, "a bad baseline or output is refused before anything runs") {
  succeed("vkdrift run c.json --no-timing --json old.json");
  for (const auto& [arguments, message] :
       {std::pair("run c.json --baseline none.json", "none.json: it cannot be opened"),
        {"run c.json --baseline c.json", "these are not results"},
        {"run c.json --baseline old.json --json ./old.json", "would overwrite"},
        {"run c.json --html a --junit ./a", "both name"},
        {"run c.json --markdown no/such.md", "cannot write"},
        {"run c.json --markdown -", "/dev/stdout"},
        {"run c.json --time-threshold 5", "requires --baseline"},
        {"run c.json --shard 0/2", "is not I/N"},
        {"run c.json --shard 1/2", "only 1 rows"},
        {"compare old.json old.json --time-threshold -1", "not a percentage"},
        {"compare old.json", "results"},
        {"report old.json --html old.json", "would overwrite"}}) {
    const Finished run = shell(std::string("vkdrift ") + arguments);
    CHECK_MESSAGE((run.exit_code == 2 && run.out.empty()), arguments);
    CHECK_CONTAINS(run.err, message);
  }
}

TEST_CASE_FIXTURE(Gated, "results record costs, hashes, rounds and the state of the cache") {
  succeed("vkdrift run c.json --seed 5 --time-budget 0.01 --json warm.json");
  succeed("vkdrift run c.json --time-budget 0.01 --cold-cache --cache-size 1 --json cold.json");
  const Json warm = json("warm.json")["results"][0];
  const Json cold = json("cold.json")["results"][0];
  CHECK((warm["costs"]["passes"] == 1 && warm["costs"]["instructions"] > 10 &&
         warm["costs"]["bytes"] >= 3 * 4004));
  CHECK(warm["costs"]["shader_hash"] == cold["costs"]["shader_hash"]);
  CHECK(warm["inputs"]["a"]["hash"] != cold["inputs"]["a"]["hash"]);
  CHECK(warm["inputs"]["a"]["seed"] == cold["inputs"]["a"]["seed"].get<std::uint64_t>() + 5);
  CHECK((warm["time"]["flags"][0] == "fits_in_cache" &&
         warm["time"]["rounds"][0]["calibration_ns"] > 0));
  CHECK((cold["time"]["cold_cache"] == true && cold["time"]["batch"] == 1 &&
         !contains(cold.dump(), "fits_in_cache")));
  CHECK(warm["time"]["bandwidth_share"].get<double>() *
            json("warm.json")["devices"][0]["copy_gb_per_s"].get<double>() ==
        doctest::Approx(warm["time"]["gb_per_s"].get<double>()));
  CHECK_CONTAINS(shell("vkdrift compare warm.json cold.json").out,
                 "not gated between a cold cache and a warm one");
  CHECK(Json::parse(results_to_json(results_from_json(read_file(path() / "warm.json")))) ==
        json("warm.json"));
  CHECK(hash_of(std::string()) == "2d06800538d394c2");
}

TEST_CASE("the project's drift has not grown") {
  const Workspace workspace;
  const Results baseline = results_from_json(read_file("results/drift-baseline.json"));
  const bool has_driver =
      contains(workspace.shell("vkdrift devices").out, baseline.devices().at(0).driver);
  if (!has_driver) MESSAGE("The baseline's driver is not here, so only the CPU is gated.");
  const Finished run = workspace.shell(
      R"(cd "$PROJECT" && GALLIVM_PERF=nopt vkdrift run configs/benchmarks/soundness.json --no-timing --baseline results/drift-baseline.json )" +
      std::string(has_driver ? "--device llvmpipe" : "--backend cpu"));
  CHECK_MESSAGE(run.exit_code == 0,
                run.out.substr(run.out.size() - std::min<std::size_t>(run.out.size(), 3000)),
                run.err);
  CHECK_MESSAGE(!contains(run.out, " new"), "run `make baseline` for the new rows");
}

}  // namespace
}  // namespace vkdrift::test
