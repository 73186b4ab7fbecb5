#include <nlohmann/json.hpp>
#include "tests/support/cases.hpp"
#include "tests/support/own_shader.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

/// Three rows, of which the second runs for many minutes on a processor.
struct WithEndlessRow : OwnShader {
  WithEndlessRow() {
    write_shader(add_buffers,
                 "float x = a[i % 1001]; for (int n = 0; n < 60000 && x != 9; ++n) x = sin(x); y[i "
                 "% 1001] = x;");
    const std::string quick =
        fmt::format(R"({}, "backends": ["vulkan"], "variants": "vec4")", add_case);
    write(
        "c.json",
        fmt::format(R"({{"cases": [{{"name": "before", {0}}}, {{"name": "endless", {1}, "variants":
        {{"name": "mine", "shader": "mine.comp", "dispatch": [65535, 4096]}}}}, {{"name": "after", {0}}}]}})",
                    quick, add_case));
  }

  /// Runs `action` once the first row is done, with $tool and $worker as process ids.
  [[nodiscard]] Finished run_and(const std::string& action) const {
    return shell(R"(vkdrift run c.json --no-timing --json r.json >log &
        tool=$!
        until grep -q c/before log || ! kill -0 $tool; do sleep 0.05; done
        sleep 0.3
        worker=$(pgrep -P $tool)
        )" + action +
                 R"(
        wait $tool
        code=$?
        for try in $(seq 200); do ps -o stat= -p $worker | grep -qv Z || exit $code; sleep 0.05; done
        kill -KILL $worker
        exit 99)");
  }

  [[nodiscard]] nlohmann::json results() const {
    return nlohmann::json::parse(read_file(path() / "r.json"));
  }

  void check_only_the_middle_is_lost(const char* reason) const {
    const nlohmann::json rows = results()["results"];
    REQUIRE(rows.size() == 3);
    CHECK(rows[0]["status"] == "pass");
    CHECK(rows[1]["status"] == "error");
    CHECK_CONTAINS(rows[1]["reason"].get<std::string>(), reason);
    CHECK(rows[2]["status"] == "pass");
  }
};

TEST_CASE_FIXTURE(WithEndlessRow, "a worker that dies costs one row") {
  CHECK(run_and("kill -SEGV $worker").exit_code == 3);
  check_only_the_middle_is_lost("died of signal 11");
}

TEST_CASE_FIXTURE(WithEndlessRow, "a row that times out costs one row") {
  const Finished run = shell("vkdrift run c.json --no-timing --json r.json --timeout 5");
  CHECK(run.exit_code == 3);
  CHECK_CONTAINS(run.out, "--timeout 5");
  check_only_the_middle_is_lost("timed out after 5 s");
}

TEST_CASE_FIXTURE(WithEndlessRow, "Ctrl-C leaves the finished rows and no process") {
  CHECK(run_and("kill -INT $tool $worker").exit_code == 130);
  CHECK(results()["interrupted"] == true);
  REQUIRE(results()["results"].size() == 1);
  CHECK(results()["results"][0]["status"] == "pass");
}

TEST_CASE_FIXTURE(WithEndlessRow,
                  "a cancelled run leaves the old baseline, and is not reported as passed") {
  write("r.json", "the old baseline");
  CHECK(run_and("kill -TERM $tool").exit_code == 143);
  CHECK(read_file(path() / "r.json") == "the old baseline");
  REQUIRE(shell("vkdrift report r.json.interrupted --junit j.xml --markdown m.md").exit_code == 0);
  CHECK_CONTAINS(read_file(path() / "j.xml"), R"(tests="2" failures="0" errors="1")");
  CHECK_CONTAINS(read_file(path() / "m.md"), "vkdrift did not finish");
}

TEST_CASE_FIXTURE(WithEndlessRow, "the worker does not outlive a tool that is killed") {
  CHECK(run_and("kill -KILL $tool").exit_code == 137);
}

}  // namespace
}  // namespace vkdrift::test
