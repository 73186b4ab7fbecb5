#include "cmd/results/json.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/rows.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string error_of(const std::string& text) {
  return message_of<ResultsError>([&] { results_from_json(text); });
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

TEST_CASE("damaged results are refused with the place and the cause") {
  CHECK_CONTAINS(error_of(with_row("").substr(0, 30)), "not valid JSON");
  CHECK_CONTAINS(error_of(R"({"version": 1, "cases": []})"), "these are not results");
  CHECK_CONTAINS(error_of("[]"), "these are not results");
  CHECK_CONTAINS(error_of(R"({"version": 2, "results": []})"), "reads only version 1");
  CHECK(error_of(with_row(R"(, "time": {"median_ns": 1, "samples_ns": [1, "x"]})")) ==
        R"(results[0].time.samples_ns[1]: found "x", where a number belongs)");
  CHECK(error_of(with_row(R"(, "time": {"median_ns": -1})")) ==
        "results[0].time: a time is negative or not finite");
  CHECK(error_of(with_row(R"(}, {"id": "b")")) == R"(results[1]: "status" is missing)");
  CHECK_CONTAINS(error_of(with_row(R"(}, {"id": "a", "status": "fail")")), "is there twice");
  CHECK_CONTAINS(error_of(with_row(R"(, "origin": 1)")), "the origin of a");
}

}  // namespace
}  // namespace vkdrift::test
