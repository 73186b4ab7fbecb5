#include <fmt/core.h>

#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string refusal_of(std::string_view text) {
  return message_of<UsageError>([&] { load_config(text); });
}

std::string repeated(std::string_view part, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += part;
  return text;
}

std::string numbers_to(int count) {
  std::string text = "[1";
  for (int i = 2; i <= count; ++i) text += fmt::format(",{}", i);
  return text + "]";
}

constexpr std::string_view sound_sum =
    R"("op": "sum", "inputs": {"x": {"dtype": "f32", "shape": [2], "fill": 1}})";

TEST_CASE("all mistakes come at once, in the order of their lines") {
  const std::string message = refusal_of(R"({ /* two
      lines */ "nmae": "s",
    "cases": [
      {"name": "a", "op": "add",
       "inputs": {"a": {"dtype": "f33", "shape": [-2], "fill": NaN},
                  "b": {"dtype": "f32", "shape": [2], "fill": 1,
                        "fill": 2}},
       "variants": ["pakced"],
       "tolerance": {"ulp": -1
       }},
      {"name": "a", "op": "mean", "inptus": {},
       "Attrs": {"Axis": 0.5}}]})");
  const auto expected = {
      "9 mistakes:\n",
      "test.json:2: nmae: unknown key 'nmae'; did you mean 'name'?",
      "test.json:5: case 'a': cases[0].inputs.a.dtype: unknown dtype 'f33'; did you mean 'f32'?",
      "test.json:5: case 'a': cases[0].inputs.a.shape[0]: an extent cannot be negative",
      "test.json:7: cases[0].inputs.b.fill: the key 'fill' is here twice; remove one",
      "test.json:8: case 'a': cases[0].variants[0]: unknown add variant 'pakced'; did you mean "
      "'packed'?",
      "test.json:9: case 'a': cases[0].tolerance.ulp: a tolerance cannot be negative",
      "test.json:11: case 'a': cases[1].name: the name 'test/a' is already that of cases[0]",
      "test.json:11: case 'a': cases[1].inptus: unknown key 'inptus'; did you mean 'inputs'?",
      "test.json:12: case 'a': cases[1].Attrs.Axis: found 0.5; write a whole number"};
  std::size_t at = 0;
  for (const char* line : expected) {
    at = message.find(line, at);
    REQUIRE_MESSAGE(at != std::string::npos, std::string(line), " in: ", message);
  }
}

TEST_CASE("a key is refused twice in two spellings too") {
  CHECK_CONTAINS(refusal_of(config_of(fmt::format(
                     R"({}, "attrs": {{"keep_dims": true, "keepdims": false}})", sound_sum))),
                 "attrs.keepdims: 'keep_dims' is here twice");
}

TEST_CASE("a newer version is the only thing said of its file") {
  CHECK(refusal_of("{\"novelty\": 1,\n\"version\": 2}") ==
        "test.json:2: version: this release reads only version 1; write that, or upgrade vkdrift");
}

TEST_CASE("what is not JSON is refused with its line and a cure") {
  using namespace std::string_literals;
  for (const auto& [text, cure] : std::initializer_list<std::pair<std::string, const char*>>{
           {"{\n'cases': []}", "straight double quotes"},
           {"{\n“cases”: []}", "straight double quotes"},
           {"{\n\"a\": True}", "in lower case"},
           {"{\n\"a\": \"C:\\data\"}", "double each backslash"},
           {"{\n\"a\": \"caf\xe9\"}", "save the file as UTF-8"},
           {"{\n\"a\": .5}", "a number like 0.5"},
           {"{\n\"a\": 1e999}", "a smaller number"},
           {"{\"a\": 1\n\"b\": 2}", "a missing or extra comma"},
           {"{\n\"a\": [1", "cut short"},
           {"{\n/* open", "end the comment"},
           {"{}\n{}", "one JSON object"}}) {
    const std::string message = refusal_of(text);
    CHECK_CONTAINS(message, "test.json:2: ");
    CHECK_CONTAINS(message, cure);
  }
  CHECK_CONTAINS(refusal_of(" \n"), "it is empty");
  CHECK_CONTAINS(refusal_of(config_of(sound_sum) + "\0 more"s), "zero byte");
  CHECK_CONTAINS(refusal_of("\xff\xfe{"), "cannot be read as UTF-16");
}

TEST_CASE("no control code of a config reaches a message") {
  const std::string message = refusal_of(R"({"\u001b[2J": 1, "cases": [{"name": "\u009b1m\n",
      "op": "exp", "inputs": {"x": {"file": "\u001b]0;title\u0007.npy"}}}]})");
  CHECK_CONTAINS(message, "3 mistakes");
  CHECK(message.find_first_of("\x1b\x07\x9b") == std::string::npos);
}

TEST_CASE("a file of the wrong kind gets a page of mistakes, not a million") {
  CHECK_CONTAINS(refusal_of(R"({"cases": [)" + repeated("1,", 5000) + "]}"),
                 "the first 100 mistakes");
}

TEST_CASE("a config past a limit is refused with that limit") {
  CHECK_CONTAINS(refusal_of(repeated("[", 100000)), "nesting is above the limit of 64");
  std::string keys;
  for (int i = 0; i < 5000; ++i) keys += fmt::format(R"("k{}": 0,)", i);
  CHECK_CONTAINS(refusal_of("{" + keys + "}"), "limit of 4096 keys");
  const auto sweep = [](const std::string& axes, std::string_view members = sound_sum) {
    return refusal_of(config_of(fmt::format(R"({}, "sweep": {{{}}})", members, axes)));
  };
  CHECK_CONTAINS(sweep(fmt::format(R"("m": {0}, "n": {0})", numbers_to(400))),
                 "limit of 100000 points");
  CHECK_CONTAINS(sweep(keys.substr(0, keys.find(R"("k33")"))), "limit of 32 names");
  const std::string with_data =
      fmt::format(R"("op": "sum", "inputs": {{"x": {}}})",
                  tensor_json("f32", {9000}, R"("data": )" + numbers_to(9000)));
  CHECK_CONTAINS(sweep(R"("n": )" + numbers_to(9000), with_data), "limit of 512 MiB");
}

}  // namespace
}  // namespace vkdrift::test
