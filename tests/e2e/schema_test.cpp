// The schema and the parser must agree on which keys there are, and on which configs are sound.

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "cmd/config/loader.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"
#include "tests/support/tool.hpp"

namespace vkdrift::test {
namespace {

using OrderedJson = nlohmann::ordered_json;
using Keys = std::set<std::string>;

constexpr std::string_view every_object = R"({"defaults": {}, "cases": [
  {"name": "a", "op": "add", "inputs": {
      "a": {"dtype": "f32", "shape": [2], "random": {"dist": "normal"}, "overrides": [{"index": 0, "value": 1}]},
      "b": {"dtype": "f32", "shape": [2], "random": {}}},
   "expected": {"dtype": "f32", "shape": [2], "ramp": {}},
   "tolerance": {"f32": {"ulp": 1}}, "known_failures": [{"why": "x"}],
   "variants": [{"name": "vec4", "params": {"vectors": [1, 2]}}, {"name": "mine", "scratch": {"s": {"shape": [1]}},
      "passes": [{"shader": "x.comp", "bindings": [{"tensor": "a"}]}]}]},
  {"name": "b", "inputs": {"x": {"halves": "all"}}, "steps": [{"name": "s", "op": "sum", "inputs": {"x": "x"}, "attrs": {"axis": 0}}]},
  {"name": "c", "op": "own", "inputs": {}, "output": {"dtype": "f32", "shape": []}, "reference": "m",
   "variants": [{"name": "m", "shader": "x.comp"}]}]})";

std::string edited(const std::string& pointer, const OrderedJson& value) {
  OrderedJson config = OrderedJson::parse(every_object);
  config[OrderedJson::json_pointer(pointer)] = value;
  return config.dump();
}

/// The parser lists them when it meets another.
Keys keys_of_parser(const std::string& pointer) {
  const std::string message = message_of<UsageError>(
      [&] { load_config(edited(pointer + "/zzzzzzzz", OrderedJson::object())); });
  std::istringstream list(message.substr(message.find("choose from") + 11));
  Keys keys;
  for (std::string key; std::getline(list, key, ',');) keys.insert(key.substr(1));
  return keys;
}

Keys keys_of_schema(const OrderedJson& schema) {
  Keys keys;
  for (const auto& property : schema["properties"].items()) keys.insert(property.key());
  return keys;
}

/// The files that the schema rejects, a line each.
std::string rejected(Workspace& workspace, const std::string& files) {
  workspace.write("schema.json", config_schema());
  workspace.write("check.py", R"(import json, sys, jsonschema
schema = json.load(open('schema.json'))
jsonschema.Draft7Validator.check_schema(schema)
for file in sys.argv[1:]:
    if not jsonschema.Draft7Validator(schema).is_valid(json.load(open(file))):
        print(file)
)");
  const Finished checked = workspace.shell("/usr/bin/python3 check.py " + files);
  CHECK(checked.err == "");
  return checked.out;
}

TEST_CASE("each object has the same keys in the schema and in the parser") {
  const OrderedJson schema = OrderedJson::parse(config_schema());
  CHECK(keys_of_schema(schema) == keys_of_parser(""));
  for (const auto& [name, pointer] : {std::pair("defaults", "/defaults"),
                                      {"case", "/cases/0"},
                                      {"tensor", "/cases/0/inputs/a"},
                                      {"override", "/cases/0/inputs/a/overrides/0"},
                                      {"ramp", "/cases/0/expected/ramp"},
                                      {"limits_by_precision", "/cases/0/tolerance"},
                                      {"limits", "/cases/0/tolerance/f32"},
                                      {"known_failure", "/cases/0/known_failures/0"},
                                      {"own_variant", "/cases/0/variants/1"},
                                      {"scratch", "/cases/0/variants/1/scratch/s"},
                                      {"pass", "/cases/0/variants/1/passes/0"},
                                      {"binding", "/cases/0/variants/1/passes/0/bindings/0"},
                                      {"step", "/cases/1/steps/0"},
                                      {"output", "/cases/2/output"}}) {
    const std::string object = name;
    CHECK_MESSAGE(keys_of_schema(schema["definitions"][object]) == keys_of_parser(pointer), object);
  }
  Keys random = keys_of_parser("/cases/0/inputs/a/random");
  random.merge(keys_of_parser("/cases/0/inputs/b/random"));
  CHECK(keys_of_schema(schema["definitions"]["random"]) == random);
  Keys built_in = keys_of_parser("/cases/0/variants/0");
  built_in.erase("shader");
  CHECK(keys_of_schema(schema["definitions"]["built_in"]) == built_in);
}

TEST_CASE_FIXTURE(Workspace, "the schema takes the project's configs and every starter") {
  write("every.json", every_object);
  CHECK(load_config(every_object).size() == 3);
  REQUIRE(
      shell(
          "for op in add less sum arg_max scatter_nd mirror_pad matmul exp softmax layer_norm; do "
          "vkdrift init $op starters || exit; done")
          .exit_code == 0);
  CHECK(rejected(*this, R"(every.json starters/*.json "$PROJECT"/tests/fixtures/config-v1.json )"
                        R"("$PROJECT"/configs/*/*.json)") == "");
}

TEST_CASE_FIXTURE(Workspace, "what the parser refuses for its form, the schema rejects") {
  std::string files;
  std::string lines;
  for (const auto& [pointer, value] : std::initializer_list<std::pair<const char*, OrderedJson>>{
           {"/version", 2},
           {"/cases", OrderedJson::array()},
           {"/cases/0/name", ""},
           {"/cases/1/op", "sum"},
           {"/cases/0/inputs/c", OrderedJson::object()},
           {"/cases/0/inputs/a/dtype", "f64"},
           {"/cases/0/inputs/a/shape/0", -1},
           {"/cases/0/inputs/a/fill", 1},
           {"/cases/0/inputs/a/random/dist", "poisson"},
           {"/cases/0/attrs/axis", 0},
           {"/cases/0/variants/0", "fused"},
           {"/cases/0/variants/0/params/vectors/0", 0},
           {"/cases/0/variants/0/params/tile", 1},
           {"/cases/0/tolerance/f32/ulp", -1},
           {"/cases/0/precision", "f64"},
           {"/cases/0/backends/0", "metal"},
           {"/cases/0/emulate/0", "x"},
           {"/cases/1/steps/0/op", "summ"},
           {"/cases/1/steps/0/attrs/axis", 0.5},
           {"/cases/1/steps/0/variant", "vec4"}}) {
    const std::string config = edited(pointer, value);
    CHECK_THROWS_AS(load_config(config), UsageError);
    const std::string file = write(fmt::format("{}.json", files.size()), config).filename();
    files += file + ' ';
    lines += file + '\n';
  }
  CHECK(rejected(*this, files) == lines);
}

}  // namespace
}  // namespace vkdrift::test
