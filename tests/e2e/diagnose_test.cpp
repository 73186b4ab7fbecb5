#include <nlohmann/json.hpp>
#include "cmd/results/profile.hpp"
#include "kernels/ops/op.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/own_shader.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

using Json = nlohmann::json;

struct Diagnosed : OwnShader {
  void write_ones(std::size_t count) {
    write("ones.json", config_of(R"("op": "mean", "precision": "f16-storage", "inputs": {"x": )" +
                                 tensor_json("f32", {count}, R"("fill": 1)") + "}"));
  }
  [[nodiscard]] Json small_case() const {
    return Json::parse(read_file(path() / "small.json"))["cases"][0];
  }
};

constexpr const char* gallery = R"("$PROJECT/configs/gallery/reports.json")";

TEST_CASE_FIXTURE(Diagnosed, "the gallery's sound rows pass, and its hazards fail") {
  const Finished run = shell(fmt::format("vkdrift run {} --no-timing --json r.json", gallery));
  CHECK_MESSAGE(run.exit_code == 0, run.out);
  const Json results = Json::parse(read_file(path() / "r.json"));
  for (const Json& row : results["results"]) {
    if (row["case"].get<std::string>().ends_with("-hazard") && row["variant"] != "builtin")
      CHECK_MESSAGE(row["status"] == "known_failure", row["id"]);
  }
}

TEST_CASE_FIXTURE(
    Diagnosed, "explain blames the divisor on both back ends, and names the variants that pass") {
  write_ones(70000);
  for (const char* backend : {"vulkan", "cpu"}) {
    const Finished run = shell(std::string("vkdrift explain ones.json --backend ") + backend);
    CHECK(run.exit_code == 1);
    CHECK_CONTAINS(
        run.out,
        "The first overflow: the divisor, 70000, is too large for half and is stored as inf.");
    CHECK_CONTAINS(run.out, "These pass in its place: fused, tree, subgroup, compensated.");
  }
  write_ones(30000);
  CHECK_CONTAINS(shell("vkdrift explain ones.json --emulate flush").out,
                 "The first underflow: pass 'divide' gives 0 at [0] of 'quotients', in half, where "
                 "3.33333e-05 is right");
}

TEST_CASE_FIXTURE(Diagnosed,
                  "explain finds the step that dirties the padding, and the one that it hurts") {
  const Finished run =
      shell(fmt::format("vkdrift explain {} --filter '*padding-dirty/vulkan*'", gallery));
  CHECK_CONTAINS(run.out, "Pass 'twos: add' leaves 7 lanes of padding dirty, the first with 1.");
  CHECK_CONTAINS(run.out,
                 "The first step to go wrong is 'product': for the values that it was given, "
                 "matmul at [0, 0] should be 12, and is 13.");
  CHECK_CONTAINS(run.out, "twos as packed");
}

TEST_CASE_FIXTURE(Diagnosed, "shrink finds the size at which the divisor overflows") {
  write_ones(250000);
  const Finished run = shell("vkdrift shrink ones.json --output small.json");
  CHECK_CONTAINS(run.out, "x.shape[0] at 65520, and not at 65519");
  CHECK(small_case()["inputs"]["x"]["shape"] == Json{65520});
  CHECK(shell("vkdrift run small.json --no-timing").exit_code == 1);
  CHECK(shell("vkdrift shrink ones.json --variant fused --output none.json").exit_code == 2);
  CHECK(shell("vkdrift shrink ones.json --output ones.json").exit_code == 2);
}

TEST_CASE_FIXTURE(Diagnosed,
                  "shrink takes a chain down to the one step and the one value that matter") {
  write(
      "c.json",
      config_of(R"("backends": ["cpu"], "inputs": {"one": {"dtype": "f32", "shape": [], "fill": 1},
      "x": {"dtype": "f32", "shape": [40, 30], "random": {"low": 1, "high": 2}, "overrides": [{"index": [17, 9], "value": 90.25}]}}, "steps": [
      {"name": "a", "op": "add", "inputs": {"a": "x", "b": "one"}}, {"name": "b", "op": "tanh", "inputs": {"x": "a"}, "variant": "from-exp"},
      {"name": "c", "op": "sum", "inputs": {"x": "b"}}])"));
  REQUIRE(shell("vkdrift shrink c.json --output small.json").exit_code == 0);
  CHECK(small_case()["steps"].size() == 1);
  CHECK(small_case()["inputs"] ==
        Json::parse(R"({"x": {"dtype": "f32", "shape": [1, 1], "fill": 90}})"));
}

TEST_CASE_FIXTURE(Diagnosed, "a user's shader is emulated, shrunk and bundled") {
  write_shader(any_precision_buffers, "if (i < y.length()) y[i] = T(float(a[i]) + float(b[i]));");
  write_config(
      "",
      R"("op": "add", "precision": "f16-storage", "inputs": {"a": {"dtype": "f32", "shape": [99], "fill": 7e-5}, "b": {"dtype": "f32", "shape": [99], "fill": -9e-5}})");
  CHECK(shell("vkdrift run c.json --no-timing").exit_code == 0);
  CHECK(shell("mkdir deep && vkdrift shrink c.json --emulate flush --output deep/small.json && "
              "vkdrift run deep/small.json --no-timing")
            .exit_code == 1);
  const Finished replay = shell(
      "vkdrift repro deep/small.json --output bundle && vkdrift repro c.json --output sound && "
      "make -C bundle run");
  CHECK(replay.exit_code != 0);
  CHECK_CONTAINS(replay.out, "got -0, want -2.0");
  CHECK(shell("cd sound && ../bundle/replay").exit_code == 0);
}

TEST_CASE_FIXTURE(
    Diagnosed,
    "images, addresses, strides and several outputs are explained, shrunk and replayed") {
  const auto on = [&](const std::string& name, const char* command) {
    return shell(
        fmt::format(R"(vkdrift {} "$PROJECT/tests/fixtures/engines/{}.json")", command, name));
  };
  for (const std::string name : {"channels-in-texels", "padded-rows", "top-one", "fused-chain"}) {
    INFO(name);
    CHECK(on(name, "explain").exit_code == 1);
    CHECK(on(name, "shrink --budget 3 --output small.json").exit_code == 0);
    CHECK(shell("vkdrift run small.json --no-timing").exit_code == 1);
    REQUIRE(on(name, "repro --output wrong").exit_code == 0);
    REQUIRE(on(name, "repro --variant right --output right").exit_code == 0);
    CHECK(shell("[ -f replay ] || { make -C wrong && cp wrong/replay .; }; cd wrong && ../replay")
              .exit_code == 1);
    CHECK(shell("cd right && ../replay && cd .. && rm -r right wrong").exit_code == 0);
  }
  REQUIRE(on("buffer-addresses", "repro --variant right --output right").exit_code == 0);
  CHECK_CONTAINS(shell("cd right && ../replay").out, "0 of 96 elements are wrong");
}

TEST_CASE_FIXTURE(Diagnosed, "what shrink writes passes once the shader is mended") {
  const auto check = [&](std::string_view wrong, std::string_view keys, std::string_view members,
                         std::string_view remark) {
    const std::string buffers =
        std::string(add_buffers) + "layout(push_constant) uniform P { uint n; };";
    write_shader(buffers, wrong);
    write_config(keys, members);
    CHECK_CONTAINS(shell("vkdrift shrink c.json --output small.json").out, remark);
    CHECK(shell("vkdrift run small.json --no-timing").exit_code == 1);
    write_shader(buffers, "if (i < n) y[i] = a[i] + b[i];");
    CHECK_MESSAGE(shell("vkdrift run small.json --no-timing").exit_code == 0, remark);
  };
  constexpr const char* overrun = "if (i <= n) y[i] = a[i] + b[i];";
  check(overrun, R"("push_constants": {"n": 1001})", add_case,
        R"(a plain number in "push_constants")");
  check(
      overrun, R"("push_constants": {"n": "size"})",
      R"("op": "add", "sweep": {"size": [300]}, "inputs": {"a": {"dtype": "f32", "shape": ["size"], "fill": 1}, "b": {"dtype": "f32", "shape": ["size"], "fill": 1}})",
      "add(f32 [1], f32 [1])");
  check("if (i < n) y[i] = min(a[i] + b[i], 5.0);", R"("push_constants": {"n": "a.count"})",
        R"("op": "mine", "expected": {"dtype": "f32", "shape": [3], "data": [2, 4, 6]}, "inputs": {
        "a": {"dtype": "f32", "shape": [3], "data": [1, 2, 3]}, "b": {"dtype": "f32", "shape": [3], "data": [1, 2, 3]}})",
        "The inputs stay");
}

TEST_CASE_FIXTURE(
    Diagnosed, "a row that a profile's limits allow is shrunk, though Vulkan's least would not") {
  write("c.json", config_of(R"("op": "add", "backends": ["vulkan"], "precision": "f16-storage",
      "variants": [{"name": "vec4", "params": {"workgroup_size": 256}}], "inputs": {
      "a": {"dtype": "f32", "shape": [9], "fill": 1e-4}, "b": {"dtype": "f32", "shape": [9], "fill": -9e-5}})"));
  REQUIRE(shell("vkdrift probe --emulate flush --json phone.json && vkdrift shrink c.json "
                "--profile phone.json --output small.json")
              .exit_code == 0);
  CHECK(shell("vkdrift run small.json --no-timing").exit_code == 1);
  CHECK(shell("vkdrift run c.json --profile phone.json --emulate none").exit_code == 2);
}

TEST_CASE_FIXTURE(Diagnosed, "explain does not take unwritten elements for a NaN of arithmetic") {
  write_shader(add_buffers, "if (i < 1000) y[i] = a[i] + b[i];");
  write_config();
  const Finished run = shell("vkdrift explain c.json");
  CHECK_CONTAINS(run.out,
                 "1 of the 1001 elements of 'output' are unwritten, the first at [6, 142]");
  CHECK(!contains(run.out, "The first NaN"));
}

TEST_CASE_FIXTURE(Diagnosed, "a bundle shows its fault without vkdrift, and builds for aarch64") {
  write_ones(70000);
  REQUIRE(shell("vkdrift repro ones.json --output bundle && vkdrift repro ones.json --variant "
                "fused --output sound")
              .exit_code == 0);
  const Finished replay = shell("rm ones.json; PATH=/usr/bin:/bin make -C bundle run");
  CHECK(replay.exit_code != 0);
  CHECK_CONTAINS(replay.out, "got 0, want 1,");
  CHECK_CONTAINS(shell("cd sound && ../bundle/replay && echo right").out,
                 "0 of 1 elements are wrong\nright");
  CHECK_CONTAINS(read_file(path() / "bundle/README.md"), "the divisor, 70000");
  CHECK(shell("vkdrift run bundle/config.json --no-timing").exit_code == 1);
  CHECK_CONTAINS(shell("vkdrift repro bundle/config.json --output bundle").err,
                 "is not an empty folder");

  const Finished cross =
      shell(R"(mkdir include && cp -r /usr/include/vulkan /usr/include/vk_video include &&
      make -B -C bundle CXX=aarch64-linux-gnu-g++ CPPFLAGS=-I../include && readelf -h bundle/replay)");
  CHECK_MESSAGE(contains(cross.out, "AArch64"), cross.err);
}

double value_in(const Profile& profile, std::string_view name) {
  return required(find_named(profile.findings, name)->value);
}

TEST_CASE_FIXTURE(
    Diagnosed, "the H100's profile brings its round trip, subnormal product and remainder here") {
  const Finished run =
      shell(R"(vkdrift probe --profile "$PROJECT/results/profiles/h100.json" --json p.json)");
  CHECK_CONTAINS(run.err, "cannot be imitated");
  CHECK_CONTAINS(run.err, "large_angle");
  CHECK_CONTAINS(run.out, "beside this imitation");
  const Profile imitated = load_profile(path() / "p.json");
  CHECK(value_in(imitated, "half_round_trip") == 70000);
  CHECK(value_in(imitated, "f32_subnormal") == 0);
  CHECK(value_in(imitated, "negative_remainder") == 0);
}

TEST_CASE_FIXTURE(
    Diagnosed,
    "stored profiles are read whole and compared, and a probe gives its driver's again") {
  REQUIRE(shell("vkdrift probe --json here.json").exit_code == 0);
  const Profile here = load_profile(path() / "here.json");
  for (const auto& entry : std::filesystem::directory_iterator("results/profiles")) {
    const Profile stored = load_profile(entry.path());
    CHECK(profile_to_json(stored) == read_file(entry.path()));
    if (stored.device.driver != here.device.driver) continue;
    for (const char* name : {"loop", "negative_remainder", "half_round_trip", "max_nan"})
      CHECK(value_in(stored, name) == value_in(here, name));
  }
  CHECK(load_profile("tests/fixtures/profile-v1.json").findings.size() == 25);
  const Finished compared = shell(
      R"(cd "$PROJECT/results/profiles" && vkdrift probe lavapipe-22.json lavapipe-26.json | tr -s ' ')");
  CHECK_CONTAINS(compared.out, "loop 65535 (cut short) 70000 (runs to its end)");
  CHECK(!contains(compared.out, "max_nan"));
  write_ones(1);
  CHECK_CONTAINS(shell("vkdrift run ones.json --profile ones.json").err, "it has no findings");
}

}  // namespace
}  // namespace vkdrift::test
