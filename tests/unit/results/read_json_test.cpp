#include "cmd/results/json.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/rows.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string error_of(const std::string& text) {
  return message_of<BadInput>([&] { results_from_json(text); });
}

std::string with_row(const std::string& members) {
  return R"({"version": 1, "results": [{"id": "a", "status": "pass")" + members + "}]}";
}

TEST_CASE("results need few keys, and may have unknown ones") {
  const Results results = results_from_json(with_row(
      R"(, "later": 1, "drift": {"max_ulp": "inf"}, "time": {"median_ns": 5, "samples_ns": [5]})"));
  CHECK(required(results.rows.at(0).drift).max_ulp == HUGE_VAL);
  CHECK(required(results.rows[0].time).ci95_ns[1] == 5);
}

TEST_CASE("results still open after a script or an editor has saved them") {
  const Results results = results_from_json(
      "\uFEFF// kept\r\n" +
      with_row(R"(, "drift": {"max_ulp": Infinity, "rms": NaN, "mismatches": 3.0,},)"));
  const Drift& drift = required(results.rows.at(0).drift);
  CHECK(drift.max_ulp == HUGE_VAL);
  CHECK(std::isnan(drift.rms));
  CHECK(drift.mismatches == 3);
}

TEST_CASE("every damaged row is reported, with its line") {
  const std::string text = "{\"version\": 1, \"results\": [\n{\"id\": 1},\n7,\n{\"id\": \"c\"}]}";
  std::vector<std::size_t> lines;
  try {
    results_from_json(text);
  } catch (const BadInput& error) {
    for (const Mistake& mistake : error.mistakes()) lines.push_back(mistake.line);
  }
  CHECK(lines == std::vector<std::size_t>{2, 3, 4});
}

TEST_CASE("damaged results are refused with the place and the cause") {
  CHECK_CONTAINS(error_of(with_row("").substr(0, 30)), "not valid JSON");
  CHECK_CONTAINS(error_of(R"({"version": 1, "cases": []})"), "these are not results");
  CHECK_CONTAINS(error_of("[]"), "these are not results");
  CHECK_CONTAINS(error_of(R"({"version": 2, "results": []})"), "reads only version 1");
  CHECK_CONTAINS(error_of(with_row(R"(, "time": {"median_ns": 1, "samples_ns": [1, "x"]})")),
                 R"(results[0].time.samples_ns[1]: found "x", where a number belongs)");
  CHECK_CONTAINS(error_of(with_row(R"(, "time": {"median_ns": -1})")),
                 "results[0].time: a time is negative or not finite");
  for (const std::string time : {R"("pack_ns": 1e308)", R"("ci95_ns": [1, "inf"])",
                                 R"("rounds": [{"samples": 0, "calibration_ns": "nan"}])"}) {
    CHECK_CONTAINS(error_of(with_row(R"(, "time": {"median_ns": 1, )" + time + "}")),
                   "results[0].time: a time is negative or not finite");
  }
  CHECK_CONTAINS(error_of(with_row(R"(}, {"id": "b")")), R"(results[1]: "status" is missing)");
  CHECK_CONTAINS(error_of(with_row(R"(, "status": "fail")")), "'status' is here twice");
  CHECK_CONTAINS(error_of(with_row(R"(}, {"id": "a", "status": "fail")")), "is there twice");
  CHECK_CONTAINS(error_of(with_row(R"(, "origin": 1)")), "the origin of a");
}

}  // namespace
}  // namespace vkdrift::test
