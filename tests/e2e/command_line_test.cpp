#include <fmt/core.h>

#include "kernels/ops/catalog.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/test.hpp"
#include "tests/support/tool.hpp"

namespace vkdrift::test {
namespace {

constexpr const char* no_driver = "VK_DRIVER_FILES=none.json VK_ICD_FILENAMES=none.json ";

/// A workspace with ones.json, whose `unfused` rows fail in half.
struct WithOnes : Workspace {
  WithOnes() {
    write("ones.json",
          config_of(
              R"("op": "mean", "inputs": {"x": {"dtype": "f32", "shape": [70000], "fill": 1}})"));
  }
};

std::string validation_flag() { return validation_is_on() ? " --validation-layers" : ""; }

TEST_CASE("the embedded suite passes anywhere, and shows the three comparisons on both back ends") {
  const Finished run = Workspace().shell("vkdrift run --no-timing" + validation_flag());
  CHECK(run.exit_code == 0);
  CHECK(run.err == "");
  for (const char* part :
       {"vulkan f32", "cpu f32", "Packed against unpacked", "atomicAdd against CAS",
        "Fused against unfused mean", "got 0, want 1", "run --verbose"}) {
    CHECK_CONTAINS(run.out, part);
  }
  CHECK(std::ranges::count(run.out, '\n') <= 50);
  const std::string all = Workspace().shell("vkdrift run --no-timing --backend cpu --verbose").out;
  for (const char* part : {"mean/prime-length  mean(", " compensated  pass", "Packed against"})
    CHECK_CONTAINS(all, part);
}

TEST_CASE("the conformance cases pass, in the interpreter too") {
  const std::string folder = environment("VKDRIFT_TEST_CASES", "../shared/cases") + "/conformance";
  if (!std::filesystem::exists(folder)) {
    MESSAGE("not run: there is no ", folder);
    return;
  }
  const Finished run =
      Workspace().shell(fmt::format("cd '{}' && vkdrift run . --no-timing{} && vkdrift inspect .",
                                    std::filesystem::absolute(folder).string(), validation_flag()));
  CHECK(run.exit_code == 0);
  CHECK(run.err == "");
  CHECK(!contains(run.out, "skipped"));
}

TEST_CASE_FIXTURE(WithOnes, "a failure comes last, with a command that reruns that row alone") {
  write("it's [odd].json", R"({"cases": [{"name": "a * b", "op": "mean", "backends": ["vulkan"],
      "inputs": {"x": {"dtype": "f32", "shape": [70000], "random": {"low": 1, "high": 2}}}}]})");
  const Finished run = shell(
      R"(vkdrift run --backend cpu "it's [odd].json" --precision f32,f16-storage --seed 5 --no-timing)");
  CHECK(run.exit_code == 1);
  const std::size_t worst = run.out.find("  worst at []: got 0, want 1.");
  const std::size_t command = run.out.find("rerun: ", worst);
  REQUIRE(command != std::string::npos);
  const Finished again =
      shell(run.out.substr(command + 7, run.out.find('\n', command) - command - 7));
  CHECK(again.exit_code == 1);
  CHECK_CONTAINS(again.out, run.out.substr(worst, command - worst));
  CHECK_CONTAINS(again.out, "1 row: 1 fail");
}

TEST_CASE_FIXTURE(WithOnes, "a file of known failures turns failures green, and passes red") {
  write("known.json", R"([{"id": "suite/*/unfused/*", "why": "the divisor overflows"}])");
  const std::string run =
      "vkdrift run ones.json --no-timing --backend cpu --known-failures known.json";
  CHECK(shell(run + " --precision f16-storage").exit_code == 0);
  const Finished unexpected = shell(run);
  CHECK(unexpected.exit_code == 1);
  CHECK_CONTAINS(unexpected.out, "unexpected_pass suite/case/cpu/unfused/f32");
}

TEST_CASE_FIXTURE(WithOnes, "bad usage exits 2 with the cause, and nothing runs or is written") {
  write("bad.json", R"({"cases": [{"name": "x", "op": "ad"}]})");
  const auto check = [&](const std::string& arguments, const char* cause) {
    const Finished run = shell("vkdrift " + arguments);
    CHECK(run.exit_code == 2);
    CHECK(run.out == "");
    CHECK_CONTAINS(run.err, cause);
  };
  check("run ones.json bad.json --json r.json", "bad.json:1: case 'x': cases[0].op");
  check("run missing.json", "missing.json: it cannot be opened");
  check("run ones.json --known-failures ones.json", "write a list");
  check("run ones.json --json no/folder/r.json", "cannot write no/folder/r.json");
  check("run ones.json --save-outputs ones.json/in", "cannot create the folder");
  check("run ones.json --device 'no such GPU' --json r.json", "choose from:\n  0: ");
  check("run ones.json --json ./ones.json", "would overwrite ones.json");
  check("run ones.json --json ''", "--json: the value is empty");
  check(R"(run "$PROJECT/tests/fixtures/results-v1.json")", "results, not a config");
  check("run --seed many", "--seed");
  check("run --seed 99999999999999999999", "fits in 64 bits");
  check("run --frobnicate", "--frobnicate");
  check("list addition", "unknown op");
  check("", "no command");
  CHECK(shell("ls -A").out == "bad.json\nones.json\n");
}

TEST_CASE_FIXTURE(WithOnes, "without a driver Vulkan rows exit 3, and CPU rows still run") {
  for (const char* command : {"vkdrift run ones.json", "vkdrift devices"}) {
    const Finished run = shell(std::string(no_driver) + command);
    CHECK(run.exit_code == 3);
    CHECK_CONTAINS(run.err, "mesa-vulkan-drivers");
  }
  const std::string on_cpu =
      fmt::format("{}vkdrift run ones.json --backend cpu --no-timing", no_driver);
  CHECK(shell(on_cpu).exit_code == 0);
}

TEST_CASE("a run in which every row is skipped exits 3") {
  Workspace workspace;
  workspace.write("wide.json", config_of(R"("op": "mean", "backends": ["vulkan"],
      "inputs": {"x": {"dtype": "f32", "shape": [9], "fill": 1}},
      "variants": [{"name": "fused", "params": {"workgroup_size": 4096}}])"));
  const Finished run = workspace.shell("vkdrift run wide.json --no-timing");
  CHECK(run.exit_code == 3);
  CHECK_CONTAINS(run.out, "needs maxComputeWorkGroupInvocations of 4096");
}

TEST_CASE_FIXTURE(WithOnes, "colour and progress show only on a terminal") {
  const std::string run = "vkdrift run ones.json --no-timing --backend cpu";
  const std::string on_terminal = "TERM=xterm script -qec '" + run + "' /dev/null";
  const std::string green = "\x1b[32m";
  const Finished piped = shell(run);
  CHECK(!contains(piped.out + piped.err, "\x1b"));
  const std::string coloured = shell("NO_COLOR= " + on_terminal).out;
  CHECK_CONTAINS(coloured, green + "pass");
  CHECK_CONTAINS(coloured, "[5/5] suite/case/cpu/");
  CHECK(!contains(shell("NO_COLOR=1 " + on_terminal).out, green));
}

TEST_CASE("list shows the whole catalog, and devices the default") {
  const Workspace workspace;
  const std::string listed = workspace.shell("vkdrift list").out;
  for (const Op& op : catalog()) CHECK_CONTAINS(listed, fmt::format("{}: ", op.name));
  for (const std::string_view variant : all_variant_names()) CHECK_CONTAINS(listed, variant);
  CHECK_CONTAINS(listed, "workgroup_size");
  CHECK_CONTAINS(workspace.shell("vkdrift devices").out, " (default)");
}

}  // namespace
}  // namespace vkdrift::test
