#include "cmd/judge/verdict.hpp"

#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

TEST_CASE("a known failure matches when all its keys do") {
  const Row row{.id = "s/c/vulkan/cas/f32",
                .backend = "vulkan",
                .device = "Mali-G78 [rev 1]",
                .variant = "cas",
                .precision = "f32"};
  CHECK(KnownFailure{}.matches(row, "ARM 38"));
  CHECK(KnownFailure{
      .variant = "cas", .id_glob = "s/*", .device_glob = "Mali*", .driver_glob = "ARM 3?"}
            .matches(row, "ARM 38"));
  CHECK(KnownFailure{.device_glob = "Mali-G78 [rev 1]"}.matches(row, "ARM 38"));
  CHECK(!KnownFailure{.variant = "cas", .backend = "cpu"}.matches(row, "ARM 38"));
  CHECK(!KnownFailure{.precision = "f16"}.matches(row, "ARM 38"));
  CHECK(!KnownFailure{.device_glob = "Mali"}.matches(row, "ARM 38"));
  CHECK(!KnownFailure{.driver_glob = "ARM 4*"}.matches(row, "ARM 38"));
}

TEST_CASE("a known failure must fail, unless it is flaky") {
  const auto wrong = findings_of({.elements = 9, .mismatches = 3, .nan_mismatches = 1}, "output");
  const std::vector<KnownFailure> strict{{.why = "overflow"}};
  const std::vector<KnownFailure> flaky{{.why = "race", .flaky = true}};
  CHECK(verdict_of({}, {}).status == Status::pass);
  CHECK(verdict_of(wrong, {}).reason ==
        "3 of 9 elements wrong: 2 outside the bound, 1 with NaN on one side");
  CHECK(verdict_of(wrong, strict).status == Status::known_failure);
  CHECK(verdict_of(wrong, strict).reason == "overflow");
  CHECK(verdict_of({}, strict).status == Status::unexpected_pass);
  CHECK(verdict_of(wrong, flaky).status == Status::known_failure);
  CHECK(verdict_of({}, flaky).status == Status::pass);
}

TEST_CASE("exit codes, of which 3 outranks 1") {
  using enum Status;
  const auto code = [](std::initializer_list<Status> statuses) {
    std::vector<Row> rows;
    for (const Status status : statuses) rows.push_back({.status = status});
    return static_cast<int>(exit_code_of(rows));
  };
  CHECK(code({pass, known_failure, skipped}) == 0);
  CHECK(code({known_failure}) == 0);
  CHECK(code({pass, fail}) == 1);
  CHECK(code({unexpected_pass}) == 1);
  CHECK(code({fail, error}) == 3);
  CHECK(code({skipped, skipped}) == 3);
}

}  // namespace
}  // namespace vkdrift::test
