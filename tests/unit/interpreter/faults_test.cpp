#include "cmd/results/json.hpp"
#include "tests/support/inspecting.hpp"

namespace vkdrift::test {

namespace {

void check_marked(const Row& row) {
  INFO(row.id, ": ", row.reason);
  const bool is_wrong = row.variant == "wrong";
  CHECK(row.status == (is_wrong ? Status::fail : Status::pass));
  CHECK(row.line_findings.empty() == !is_wrong);
  for (const LineFinding& finding : row.line_findings)
    CHECK_CONTAINS(finding.place.text(), "// fault: " + finding.kind);
}

TEST_CASE("each planted fault is named by its kind and line, and its right twin is clean") {
  const std::vector<Row> rows = inspect_file("tests/fixtures/faults");
  CHECK(rows.size() >= 26);
  for (const Row& row : rows) {
    check_marked(row);
    CHECK(required(row.inspected).workgroups == required(row.inspected).total);
  }
}

TEST_CASE("a run on a device finds them too, but for one that is right at its subgroup size") {
  const bool has_wide_subgroups = backend(BackendKind::vulkan).limits().subgroup_size >= 8;
  for (Evaluation& one : evaluate_file("tests/fixtures/faults")) {
    if (one.row.case_name == "max-needs-wide-subgroups" && has_wide_subgroups)
      one.row.variant = "right";
    check_marked(one.row);
  }
}

TEST_CASE("findings do not depend on the number of threads, and are stored whole") {
  ThreadPool one_thread(1);
  const std::string stored = results_to_json({.rows = inspect_file("tests/fixtures/faults")});
  CHECK(stored == results_to_json({.rows = inspect_file("tests/fixtures/faults", one_thread)}));
  CHECK(results_to_json(results_from_json(stored)) == stored);
}

}  // namespace

}  // namespace vkdrift::test
