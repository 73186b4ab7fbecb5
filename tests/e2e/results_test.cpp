#include <nlohmann/json.hpp>

#include "cmd/results/json.hpp"
#include "kernels/tensor/npy.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"
#include "tests/support/tool.hpp"

namespace vkdrift::test {
namespace {

using Json = nlohmann::json;

constexpr const char* run_fixture = R"(vkdrift run "$PROJECT/tests/fixtures/config-v1.json")";

Json results_of(const Workspace& workspace, const std::string& command) {
  const Finished finished = workspace.shell(command + " --json results.json");
  REQUIRE_MESSAGE(finished.exit_code == 0, finished.out, finished.err);
  return Json::parse(read_file(workspace.path() / "results.json"));
}

/// Every key of `old` is still there, with the same kind of value.
void check_keys_kept(const Json& old, const Json& now, const std::string& path) {
  INFO(path);
  REQUIRE((old.type() == now.type() || (old.is_number() && now.is_number())));
  if (!old.is_structured()) return;
  for (const auto& item : old.items()) {
    if (old.is_object()) {
      REQUIRE_MESSAGE(now.contains(item.key()), item.key());
      check_keys_kept(item.value(), now[item.key()], path + "." + item.key());
    } else if (item.value().is_object()) {
      check_keys_kept(item.value(), now.at(std::stoul(item.key())), path + "." + item.key());
    }
  }
}

TEST_CASE("the version 1 config gives the rows and keys of the version 1 results") {
  const Workspace workspace;
  const Json now = results_of(workspace, std::string(run_fixture) + " --save-outputs outputs");
  const Json old = Json::parse(read_file("tests/fixtures/results-v1.json"));
  check_keys_kept(old, now, "");
  REQUIRE(now["results"].size() == old["results"].size());
  for (std::size_t i = 0; i < old["results"].size(); ++i) {
    for (const char* key : {"id", "status", "params", "output_file"}) {
      CHECK(now["results"][i].value(key, Json()) == old["results"][i].value(key, Json()));
    }
  }

  const Json& packed = now["results"][0];
  CHECK(packed["device"] == now["devices"][0]["name"]);
  const Json& time = packed["time"];
  CHECK(time["samples_ns"].size() >= 7);
  CHECK(time["ci95_ns"][0] <= time["median_ns"]);
  CHECK(time["ci95_ns"][1] >= time["median_ns"]);
  CHECK(time["gb_per_s"].get<double>() * time["median_ns"].get<double>() ==
        doctest::Approx(60).epsilon(0.01));
  CHECK(time["pack_ns"] > 0);
  CHECK(!now["results"][1]["time"].contains("pack_ns"));
}

TEST_CASE(
    "outputs are saved in their storage format, for failing rows too, relative to the results") {
  const Workspace workspace;
  const Finished finished =
      workspace.shell(std::string("mkdir deep && ") + run_fixture +
                      " --no-timing --json deep/r.json --save-outputs saved/here");
  REQUIRE(finished.exit_code == 0);
  const Json rows = Json::parse(read_file(workspace.path() / "deep/r.json"))["results"];
  const auto output_of = [&](const Json& row) {
    return read_npy(workspace.path() / "deep" / row["output_file"].get<std::string>());
  };
  CHECK(rows[0]["output_file"] == "../saved/here/0001.npy");
  CHECK(output_of(rows[0]).type() == TensorType{DType::f32, {2, 3}});
  CHECK(output_of(rows[0]).get(3) == 4.1875);
  REQUIRE(rows[6]["status"] == "known_failure");
  CHECK(output_of(rows[6]).dtype() == DType::f16);
  CHECK(values_of(output_of(rows[6])) == std::vector<double>{0});
  CHECK(!rows[7].contains("output_file"));
  for (const Json& row : rows) CHECK(!row.contains("time"));
}

TEST_CASE("stored results are read whole") {
  for (const char* file : {"tests/fixtures/results-v1.json", "results/h100.json"}) {
    const std::string stored = read_file(file);
    CHECK(Json::parse(results_to_json(results_from_json(stored))) == Json::parse(stored));
  }
}

/// Every value of `old` is in `now`, at the same place.
void check_nothing_lost(const Json& old, const Json& now) {
  std::string lost;
  for (const Json& change : Json::diff(old, now)) {
    if (change["op"] != "add") lost += change.dump() + '\n';
  }
  CHECK(lost == "");
}

/// With the rows by id and device, since merging orders them by case.
Json by_row(Json results) {
  Json rows;
  for (const Json& row : results["results"]) rows[row["id"].dump() + row["device"].dump()] = row;
  results["results"] = rows;
  return results;
}

TEST_CASE_FIXTURE(Workspace, "results that are merged and written again lose no key") {
  for (const char* file :
       {"tests/fixtures/results-v1.json", "results/h100.json", "results/drift-baseline.json"}) {
    write("old.json", read_file(file));
    check_nothing_lost(by_row(Json::parse(read_file(file))),
                       by_row(results_of(*this, "vkdrift merge old.json")));
  }
}

TEST_CASE_FIXTURE(Workspace, "keys of later versions and of scripts survive merging") {
  const auto part = [&](const std::string& name) {
    Json results = Json::parse(R"({"version": 1, "ci/job": {"run": [7]}, "host": {"os": "x"},
        "devices": [{"name": "d", "vendor": 3}],
        "results": [{"status": "pass", "device": "d", "faults": [], "later": null, "inputs": {"x": {"dtype": "f32", "shape": [], "view": 1}},
                     "time": {"median_ns": 5, "samples_ns": [5], "rounds": [{"samples": 1, "calibration_ns": 2, "mhz": 9}]}}],
        "comparison": [{"device": "d", "presence": "both", "fails": false, "owner": "me"}]})");
    results["results"][0]["id"] = results["comparison"][0]["id"] = results["pipeline"] = name;
    write(name, results.dump());
    return results;
  };
  const Json first = part("a");
  const Json second = part("b");
  REQUIRE(shell("vkdrift merge a b --json both.json").exit_code == 0);
  const Json again = results_of(*this, "vkdrift merge both.json");
  check_nothing_lost(first, again);
  check_nothing_lost(second["results"][0], again["results"][1]);
  CHECK(again["origins"][1]["pipeline"] == "b");
}

TEST_CASE_FIXTURE(Workspace, "a row without its share of the copy gets it from its device") {
  write("r.json", R"({"version": 1,
      "devices": [{"name": "d", "backend": "cpu", "copy_gb_per_s": 40}],
      "results": [{"id": "a", "status": "pass", "backend": "cpu", "device": "d",
                   "time": {"median_ns": 5, "samples_ns": [5], "gb_per_s": 10}}]})");
  CHECK_CONTAINS(shell("vkdrift report r.json").out, " 25% ");
}

TEST_CASE("non-finite numbers are strings") {
  Workspace workspace;
  workspace.write("c.json", config_of(R"("op": "mean", "known_failures": [{"why": "it is not"}],
      "inputs": {"x": {"dtype": "f32", "shape": [], "fill": "-inf"}},
      "expected": {"dtype": "f32", "shape": [], "fill": "nan"})"));
  const Json drift = results_of(workspace, "vkdrift run c.json --no-timing")["results"][0]["drift"];
  CHECK(drift["max_ulp"] == "inf");
  CHECK(drift["worst"]["got"] == "-inf");
  CHECK(drift["worst"]["want"] == "nan");
}

TEST_CASE("a row says when the reference stood in for the expected tensor") {
  Workspace workspace;
  workspace.write("c.json", config_of(R"("op": "mean", "precision": ["f32", "f16-storage"],
      "inputs": {"x": {"dtype": "f32", "shape": [], "fill": 0.1}},
      "expected": {"dtype": "f32", "shape": [], "fill": 0.1})"));
  const Json results = results_of(workspace, "vkdrift run c.json --no-timing --seed 010");
  CHECK(results["results"].front()["expected_used"] == true);
  CHECK(results["results"].back()["expected_used"] == false);
  CHECK(results["seed"] == 10);
}

TEST_CASE("results are written even if the reader of the table goes away") {
  const Workspace workspace;
  std::ignore = workspace.shell(std::string(run_fixture) + " --no-timing --json r.json | true");
  CHECK(Json::parse(read_file(workspace.path() / "r.json"))["results"].size() == 8);
}

}  // namespace
}  // namespace vkdrift::test
