#include "cmd/results/json.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/own_shader.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

struct TwoOutputs : OwnShader {
  /// For x = 2.5, "twice" should be 5 and "whole" 2.
  Evaluation evaluate(std::string_view body) {
    write_shader(R"(layout(binding = 0) readonly buffer X { float x[]; };
                    layout(binding = 1) buffer T { float twice[]; };
                    layout(binding = 2) buffer W { int whole[]; };)",
                 body);
    return std::move(evaluate_file(write_config("", R"("op": "split",
        "inputs": {"x": {"dtype": "f32", "shape": [64], "fill": 2.5}},
        "outputs": {"twice": {"dtype": "f32", "shape": [64]}, "whole": {"dtype": "i32", "shape": [64]}},
        "expected": {"twice": {"dtype": "f32", "shape": [64], "fill": 5},
                     "whole": {"dtype": "i32", "shape": [64], "fill": 2}})"))[0]);
  }
};

TEST_CASE_FIXTURE(TwoOutputs, "each output is judged by name, and the worst stands for the row") {
  const Evaluation right = evaluate("twice[i] = 2 * x[i]; whole[i] = int(x[i]);");
  check_passes(right.row);
  CHECK(right.outputs.at(0).get(63) == 5);
  CHECK(right.outputs.at(1).get(63) == 2);

  const Row row = evaluate("twice[i] = 2 * x[i]; whole[i] = i == 7 ? 9 : 2;").row;
  CHECK(row.status == Status::fail);
  CHECK_CONTAINS(row.reason, "1 of 64 elements of 'whole' wrong");
  CHECK(required(row.drift).max_abs == 7);
  REQUIRE(row.findings.size() == 2);
  CHECK(row.findings[1].kind == Finding::Kind::wrong_formula);
  CHECK(row.findings[0].kind == Finding::Kind::outside_bound);
  CHECK(row.findings[0].subject == "whole");

  const Row stored = results_from_json(results_to_json({.rows = {row}})).rows.at(0);
  REQUIRE(stored.outputs.size() == 2);
  CHECK(stored.outputs[0].name == "twice");
  CHECK(stored.outputs[0].drift.mismatches == 0);
  CHECK(stored.outputs[1].drift.mismatches == 1);
}

TEST_CASE_FIXTURE(TwoOutputs, "poison and guards cover every output") {
  const Row row = evaluate("twice[i] = 2 * x[i]; whole[i + 1] = 2;").row;
  REQUIRE(row.findings.size() == 3);
  CHECK(row.findings[2].failure_kind() == "out-of-bounds");
  CHECK(row.findings[0].kind == Finding::Kind::unwritten);
  CHECK(row.findings[1].kind == Finding::Kind::stray_write);
  CHECK(row.findings[1].subject == "whole");
}

}  // namespace
}  // namespace vkdrift::test
