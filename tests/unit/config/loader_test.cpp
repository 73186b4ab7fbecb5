#include "cmd/config/loader.hpp"

#include <fmt/core.h>

#include <cmath>

#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string mean_of(std::string_view x, std::string_view more = "") {
  return fmt::format(R"("op": "mean", "inputs": {{"x": {}}}{})", x, more);
}

std::string plain_mean(std::string_view more) {
  return mean_of(R"({"dtype": "f32", "shape": [2, 3], "fill": 1})", more);
}

std::vector<double> values(std::string_view tensor, std::int64_t seed = 0) {
  return values_of(load_config(config_of(mean_of(tensor)))[0].inputs.at("x").make(seed, pool()));
}

std::string mistake_in_config(std::string_view text) {
  return message_of<UsageError>([&] { load_config(text); });
}

void check_refused(std::string_view members, std::string_view place, std::string_view cure) {
  const std::string message = mistake_in_config(config_of(members));
  CHECK_CONTAINS(message, fmt::format("test.json:1: case 'case': cases[0]{}: ", place));
  CHECK_CONTAINS(message, cure);
}

TEST_CASE("data is flat or nested, with strings for what JSON cannot say") {
  using Values = std::vector<double>;
  CHECK(values(R"({"dtype": "f32", "shape": [2, 2], "data": [[1, "0x1.8p-3"], ["-inf", 0.5]]})") ==
        Values{1, 0.1875, -HUGE_VAL, 0.5});
  CHECK(std::isnan(values(R"({"dtype": "f32", "shape": [], "data": ["nan"]})")[0]));
  CHECK(std::signbit(values(R"({"dtype": "f32", "shape": [], "data": -0.0})")[0]));
  CHECK(values(R"({"dtype": "bool", "shape": [4], "data": [true, false, 0, 1]})") ==
        Values{1, 0, 0, 1});
  CHECK(values(R"({"dtype": "i32", "shape": [2], "fill": 16777217})") ==
        Values{16777217, 16777217});
  CHECK(values(R"({"dtype": "f32", "shape": [2, 0], "data": [[], []]})").empty());
}

TEST_CASE("the run's seed adds to a tensor's own, and unseeded inputs differ") {
  const char* tensor = R"({{"dtype": "f32", "shape": [4], "random": {{"seed": {}}}}})";
  CHECK(values(fmt::format(fmt::runtime(tensor), 3), 4) ==
        values(fmt::format(fmt::runtime(tensor), 7)));
  CHECK(values(fmt::format(fmt::runtime(tensor), 3)) !=
        values(fmt::format(fmt::runtime(tensor), 7)));
  const Case both =
      load_config(config_of(fmt::format(R"("op": "sub", "inputs": {{"a": {0}, "b": {0}}})",
                                        tensor_json("f32", {4}, R"("random": {})"))))[0];
  CHECK(values_of(both.inputs.at("a").make(0, pool())) !=
        values_of(both.inputs.at("b").make(0, pool())));
}

TEST_CASE("a repeated key is refused, and so is a bad default that no case uses") {
  CHECK_CONTAINS(mistake_in_config(config_of(plain_mean(R"(, "op": "mean")"))),
                 "'op' is here twice");
  CHECK_CONTAINS(mistake_in_config(fmt::format(
                     R"({{"defaults": {{"precision": "f64"}}, "cases": [{{"name": "c", {}}}]}})",
                     plain_mean(R"(, "precision": "f32")"))),
                 "defaults.precision: unknown precision");
}

TEST_CASE("a file is found beside its config, and a folder's configs run in name order") {
  TempFolder folder;
  folder.write("data/x.npy", read_file("tests/fixtures/matrix-f32.npy"));
  const std::string unnamed =
      fmt::format(R"({{"cases": [{{"name": "c", {}}}]}})", mean_of(R"({"file": "data/x.npy"})"));
  folder.write("b.json", unnamed);
  folder.write("a.json", unnamed);
  ConfigLoader loader(0, pool());
  loader.add_path(folder.path());
  const std::vector<Case> cases = loader.finish();
  REQUIRE(cases.size() == 2);
  CHECK(cases[0].suite == "a");
  CHECK(cases[1].inputs.at("x").make(0, pool()).get(1) == 2.5);
}

TEST_CASE("a case's own key replaces the default") {
  const auto cases = load_config(fmt::format(
      R"({{"defaults": {{"precision": ["f16", "f32"], "backends": ["cpu"], "attrs": {{"axis": 0}}}},
          "cases": [{{"name": "a", {}}}, {{"name": "b", {}}}]}})",
      plain_mean(""), plain_mean(R"(, "precision": "f16-storage", "attrs": {})")));
  CHECK(cases[0].precisions == std::vector{f16_precision, f32_precision});
  CHECK(cases[0].problem.output().shape == Shape{3});
  CHECK(cases[1].precisions == std::vector{f16_storage_precision});
  CHECK(cases[1].problem.output().shape.empty());
  CHECK(cases[1].backends == std::vector{BackendKind::cpu});
}

TEST_CASE("a mistake in a tensor names its place and its cure") {
  const auto check = [](std::string_view tensor, std::string_view place, std::string_view cure) {
    check_refused(mean_of(tensor), fmt::format(".inputs.x{}", place), cure);
  };
  check(R"({"dtype": "f32", "shape": [2]})", "", "exactly one of");
  check(R"({"dtype": "f32", "shape": [], "fill": 1, "data": [1]})", "", "2 sources");
  check(R"({"shape": [2], "fill": 1})", "", R"("dtype" is missing)");
  check(R"({"dtype": "f64", "shape": [], "fill": 1})", ".dtype", "f32");
  check(R"({"dtype": "f16", "shape": [], "fill": 65520})", ".fill", "at most 65504");
  check(R"({"dtype": "f32", "shape": [-1], "fill": 1})", ".shape[0]", "0 or more");
  check(R"({"dtype": "f32", "shape": [1,1,1,1,1,1,1,1,1], "fill": 1})", ".shape", "limit of 8");
  check(R"({"dtype": "f32", "shape": [99999, 99999], "fill": 1})", ".shape", "smaller");
  check(R"({"dtype": "f32", "shape": [3], "data": [1, 2]})", ".data", "2 values");
  check(R"({"dtype": "f32", "shape": [2, 2], "data": [[1, 2], [3]]})", ".data[1]", "1 items");
  check(R"({"dtype": "f32", "shape": [1], "data": ["1.5x"]})", ".data[0]", "not a number");
  check(R"({"dtype": "f32", "shape": [], "fill": 1e39})", ".fill", "too large");
  check(R"({"dtype": "i32", "shape": [], "fill": 1.5})", ".fill", "whole number");
  check(R"({"dtype": "i32", "shape": [], "fill": 2147483648})", ".fill", "to 2147483647");
  check(R"({"dtype": "bool", "shape": [], "fill": 2})", ".fill", "true or false");
  check(R"({"dtype": "f32", "shape": [], "random": {"dist": "normel"}})", ".random.dist",
        "'normal'?");
  check(R"({"dtype": "f32", "shape": [], "random": {"low": 2, "high": 1}})", ".random",
        "above low");
  check(R"({"dtype": "f32", "shape": [], "random": {"std": 2}})", ".random",
        R"(add "dist": "normal")");
  check(R"({"file": "..\new\f4.npy"})", ".file", "double each one");
  check(R"({"dtype": "f32", "shape": [], "random": {"dist": "log-uniform", "low": 0, "high": 1}})",
        ".random", "above 0");
  check(R"({"file": "none.npy"})", ".file", "No such file");
  check(R"({"file": "tests/fixtures/matrix-f32.npy", "shape": [6]})", ".shape",
        "holds float32, which gives f32 [2, 3]");
}

TEST_CASE("a mistake in a case names its place and its cure") {
  check_refused(R"("op": "meen", "inputs": {})", ".op", "did you mean 'mean'?");
  check_refused(R"("op": "mean", "inputs": {})", ".inputs", R"("x" is missing)");
  check_refused(plain_mean(R"(, "precison": "f32")"), ".precison", "did you mean 'precision'?");
  check_refused(plain_mean(R"(, "precision": [])"), ".precision", "empty");
  check_refused(plain_mean(R"(, "backends": ["gpu"])"), ".backends[0]", "vulkan, cpu");
  check_refused(plain_mean(R"(, "attrs": {"axis": 2})"), ".attrs.axis", "use -2 to 1");
  check_refused(plain_mean(R"(, "attrs": {"axis": [0, -2]})"), ".attrs.axis", "twice");
  check_refused(plain_mean(R"(, "attrs": {"keep_dims": 2})"), ".attrs.keep_dims", "true or false");
  check_refused(plain_mean(R"(, "variants": ["packed"])"), ".variants[0]", "unfused, fused");
  check_refused(plain_mean(R"(, "variants": [{"name": "fused", "params": {"tile": 1}}])"),
                ".variants[0].params.tile", "workgroup_size");
  check_refused(
      plain_mean(R"(, "variants": [{"name": "fused", "params": {"workgroup_size": [1, 0]}}])"),
      ".variants[0].params.workgroup_size[1]", "from 1 to");
  check_refused(plain_mean(R"(, "tolerance": {"ulp": -1})"), ".tolerance.ulp", "negative");
  check_refused(plain_mean(R"(, "tolerance": {"f64": {"ulp": 1}})"), ".tolerance.f64",
                "unknown precision");
  check_refused(plain_mean(R"(, "known_failures": [{"variant": "fused"}])"), ".known_failures[0]",
                R"("why" is missing)");
  check_refused(plain_mean(R"(, "known_failures": [{"variant": "cas", "why": "x"}])"),
                ".known_failures[0].variant", "unknown variant");
  check_refused(plain_mean(R"(, "expected": {"dtype": "f32", "shape": [1], "fill": 1})"),
                ".expected", "mean gives f32 []");
  check_refused(plain_mean(R"(, "emulate": ["flash"])"), ".emulate[0]", "did you mean 'flush'");
}

TEST_CASE("shapes and indices are checked before anything runs") {
  const auto scatter = [](std::string_view indices, const Shape& updates, std::string_view attrs) {
    return fmt::format(
        R"("op": "scatter_nd", "inputs": {{"indices": {}, "updates": {}}}, "attrs": {{{}}})",
        indices, tensor_json("f32", updates, R"("fill": 1)"), attrs);
  };
  const std::string pairs = tensor_json("i32", {2, 2}, R"("data": [0, 0, 1, 3])");
  check_refused(scatter(pairs, {2}, R"("shape": [4, 3])"), ".inputs.indices",
                "index 3 at [1, 1] is out of range for axis 1");
  check_refused(scatter(tensor_json("i32", {9}, R"("random": {"low": -1, "high": 0})"), {9},
                        R"("shape": [4])"),
                ".inputs.indices", "index -1");
  check_refused(scatter(pairs, {3}, R"("shape": [4, 4])"), ".inputs.updates", "use [2]");
  check_refused(scatter(pairs, {2}, R"("shape": [4])"), ".inputs.indices", "2 coordinates");
  check_refused(scatter(pairs, {2}, ""), ".attrs", R"(needs "shape")");
  const auto add = [](const Shape& a, const Shape& b) {
    return fmt::format(R"("op": "add", "inputs": {{"a": {}, "b": {}}})",
                       tensor_json("f32", a, R"("fill": 1)"),
                       tensor_json("f32", b, R"("fill": 1)"));
  };
  check_refused(add({2, 3}, {2}), ".inputs.b", "does not broadcast");
  check_refused(add({99999, 1}, {99999}), "", "the output's shape");
}

TEST_CASE("mistakes in the file as a whole") {
  CHECK_CONTAINS(mistake_in_config("{\n\"cases\": [1 2]}"),
                 "test.json:2: cases[0]: not valid JSON");
  CHECK_CONTAINS(mistake_in_config("[]"), "top level: found a list; write an object");
  CHECK_CONTAINS(mistake_in_config(R"({"version": 2, "future": 1})"), "only version 1");
  CHECK_CONTAINS(mistake_in_config(R"({"cases": []})"), "add a case");
  CHECK_CONTAINS(mistake_in_config(R"({"defaults": {"expected": {}}, "cases": []})"),
                 "defaults.expected");
  CHECK_CONTAINS(
      mistake_in_config(fmt::format(R"({{"cases": [{{"name": "a", {0}}}, {{"name": "a", {0}}}]}})",
                                    plain_mean(""))),
      "already that of cases[0]");
  CHECK_CONTAINS(mistake_in_config(R"({"cases": [{"name": "a"}, 7, {"name": "c\u001b"}]})"),
                 "4 mistakes");
}

TEST_CASE("every config in the project is valid") {
  ConfigLoader loader(0, pool());
  for (const auto& folder : std::filesystem::directory_iterator("configs")) loader.add_path(folder);
  CHECK(loader.finish().size() > 10);
}

}  // namespace
}  // namespace vkdrift::test
