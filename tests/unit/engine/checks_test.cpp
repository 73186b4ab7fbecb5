#include "tests/support/cases.hpp"
#include "tests/support/own_shader.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

TEST_CASE_FIXTURE(OwnShader, "repeats count the distinct outputs and the failing runs") {
  write_shader();
  const Repeats steady =
      required(evaluate_file(write_config(), {}, {.runs = 5}).front().row.repeats);
  CHECK((steady.runs == 5 && steady.distinct_outputs == 1 && steady.failing_runs == 0));

  // It counts its runs in an input, as a stand-in for a race that shows in the third and the fifth.
  write_shader(
      add_buffers,
      "if (i == 0) { float run = a[0]++; y[0] = b[0] + (run == 2 || run == 4 ? run : 0.0); }");
  const Row row = evaluate_file(write_config("", R"("op": "add", "inputs": {
      "a": {"dtype": "f32", "shape": [], "fill": 0}, "b": {"dtype": "f32", "shape": [], "fill": 1}})"),
                                {}, {.runs = 6})
                      .front()
                      .row;
  CHECK(required(row.repeats).distinct_outputs == 3);
  CHECK(required(row.repeats).failing_runs == 2);
  CHECK(required(required(row.drift).worst).got == 5);
}

TEST_CASE_FIXTURE(OwnShader, "a last vector may be written whole, but nothing beyond it") {
  const std::string vectors =
      "layout(binding = 0) buffer A { vec4 a[]; }; layout(binding = 1) buffer B { vec4 b[]; }; "
      "layout(binding = 2) buffer Y { vec4 y[]; };";
  write_shader(vectors);
  check_passes(evaluate_file(write_config()).front().row);
  write_shader(vectors, "if (i <= y.length()) y[i] = a[min(i, 250)] + b[min(i, 250)];");
  CHECK_CONTAINS(evaluate_file(write_config()).front().row.reason,
                 "4 stray, the first at index 1004");
}

TEST_CASE_FIXTURE(OwnShader, "a copy from one guard zone into another shows") {
  write_shader(add_buffers, "y[i] = i < y.length() ? a[i] + b[i] : b[i];");
  CHECK_CONTAINS(evaluate_file(write_config()).front().row.reason,
                 "23 stray, the first at index 1001");
}

TEST_CASE_FIXTURE(OwnShader, "a read next to either end shows, in half at an odd length too") {
  write_shader(any_precision_buffers,
               "if (i < y.length()) y[i] = T(float(a[i]) + float(b[i]) + (abs(float(a[STRAY])) > "
               "9.0 ? 1.0 : 0.0));");
  for (const char* index : {"i - 1", "i + 1"}) {
    const Row row =
        evaluate_file(write_config(fmt::format(R"("defines": {{"STRAY": "{}"}})", index)),
                      {.precisions = {"f32", "f16-storage"}})
            .back()
            .row;
    CHECK_CONTAINS(row.reason, "reads outside a buffer");
  }
}

TEST_CASE_FIXTURE(OwnShader,
                  "a maximum that counts on the output's old contents fails until it has an init") {
  write_shader(
      "layout(binding = 0) buffer X { int x[]; }; layout(binding = 1) buffer Y { int y; };",
      "if (i < x.length()) atomicMax(y, x[i]);");
  const auto row_with = [&](std::string_view keys) {
    return evaluate_file(
               write_config(
                   std::string(keys) + R"("dispatch": 2)",
                   R"("op": "max", "inputs": {"x": {"dtype": "i32", "shape": [99], "random": {}}})"))
        .front()
        .row;
  };
  CHECK_CONTAINS(row_with("").reason, "held before");
  check_passes(row_with(R"("bindings": ["x", {"tensor": "output", "init": -2147483648}], )"));
}

TEST_CASE_FIXTURE(OwnShader, "a wider view of the same binding hides no overrun") {
  const std::string aliased =
      std::string(add_buffers) + "layout(binding = 2) buffer Y4 { vec4 y4[]; };";
  write_shader(aliased, "if (i < y.length() && y4.length() == 250) y[i] = a[i] + b[i];");
  check_passes(evaluate_file(write_config()).front().row);
  write_shader(aliased, "if (i <= 1001) y[i] = a[i] + b[i];");
  CHECK_CONTAINS(evaluate_file(write_config()).front().row.reason, "writes outside");
}

TEST_CASE_FIXTURE(OwnShader, "converting the output hides no wrong value") {
  write_shader(
      "layout(binding = 0) buffer A { int a[]; }; layout(binding = 1) buffer Y { float y[]; };",
      "if (i < 9) y[i] = a[i] + 0.4;");
  const Row row =
      evaluate_file(
          write_config(
              R"("bindings": ["x", {"tensor": "output", "dtype": "f32"}])",
              R"("op": "reshape", "attrs": {"shape": [9]}, "inputs": {"x": {"dtype": "i32", "shape": [9], "random": {}}})"))
          .front()
          .row;
  CHECK_CONTAINS(row.reason, "the output is i32, which cannot hold");
}

TEST_CASE("a case that zeros would pass gets a warning, and so does timing constant data") {
  TempFolder folder;
  const auto warnings = [&](const char* values, Effort::Clock clock) {
    const auto file = folder.write(
        "c.json",
        config_of(fmt::format(
            R"("op": "sum", "variants": "staged", "tolerance": {{"abs": 1e-3}}, "inputs": {{"x": {}}})",
            tensor_json("f32", {9}, values))));
    return evaluate_file(file, {}, {.clock = clock}).front().row.warnings;
  };
  CHECK_CONTAINS(warnings(R"("random": {"low": 0, "high": 1e-5})", Effort::Clock::none).at(0),
                 "all zeros would pass");
  CHECK_CONTAINS(warnings(R"("fill": 1)", Effort::Clock::round).at(0), "'x' is constant");
  CHECK(warnings(R"("fill": 1)", Effort::Clock::none).empty());
  CHECK(warnings(R"("random": {"low": 1, "high": 2})", Effort::Clock::round).empty());
}

}  // namespace
}  // namespace vkdrift::test
