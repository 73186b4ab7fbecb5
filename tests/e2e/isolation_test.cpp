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

TEST_CASE_FIXTURE(WithEndlessRow,
                  "a new worker needs neither the config, the shaders nor the binary") {
  write_shader(add_buffers, "if (i < y.length()) y[i] = SUM;", "sound.comp");
  write("sum.glsl", "#define SUM a[i] + b[i]\n");
  auto config = nlohmann::json::parse(read_file(path() / "c.json"));
  config["cases"][2]["variants"] = {{"name", "sound"},
                                    {"shader", (path() / "sound.comp").string()}};
  write("c.json", config.dump());
  const Finished run = shell(R"sh(sed -i '1a #include "sum.glsl"' sound.comp
      sed -i "s|\"mine.comp|\"$PWD/mine.comp|" c.json
      cp "$(command -v vkdrift)" copy
      cat c.json | ./copy run /dev/stdin --no-timing --json r.json >log &
      tool=$!
      until grep -q /before log || ! kill -0 $tool; do sleep 0.05; done
      rm copy sound.comp sum.glsl
      pkill -KILL -P $tool
      wait $tool)sh");
  CHECK_MESSAGE(run.exit_code == 3, run.err);
  check_only_the_middle_is_lost("died of signal 9");
}

TEST_CASE_FIXTURE(OwnShader, "closed standard streams and a reader that leaves cost no file") {
  write_shader(add_buffers, "if (i < y.length()) y[i] = a[i] - b[i];");
  write_config();
  for (const char* ending : {">&-", "<&- >&- 2>&-"}) {
    CHECK(
        shell(fmt::format("rm -f r.json; vkdrift run c.json --no-timing --json r.json {}", ending))
            .exit_code == 1);
    CHECK(nlohmann::json::parse(read_file(path() / "r.json"))["results"][0]["status"] == "fail");
    CHECK(shell(fmt::format("vkdrift explain c.json {}", ending)).exit_code == 1);
  }
  CHECK(shell("vkdrift shrink c.json --output small.json | true; test -s small.json").exit_code ==
        0);
}

/// Its shader is wrong, and runs for many minutes if `a` has fewer than `least` elements.
struct WithHang : OwnShader {
  void write_hanging_below(int least) {
    write_shader(add_buffers, R"(float x = a[i % a.length()];
        for (int n = 0; n < 60000 && x != 9 && gl_NumWorkGroups.y > 1; ++n) x = sin(x);
        y[i % a.length()] = x;)");
    write_config(
        fmt::format(R"("dispatch": ["a.count < {0} ? 65535 : 1", "a.count < {0} ? 4096 : 1"])",
                    least),
        R"("op": "add", "sweep": {"n": [40, 50, 60]}, "inputs": {
        "a": {"dtype": "f32", "shape": ["n"], "fill": 1}, "b": {"dtype": "f32", "shape": ["n"], "fill": 1}})");
  }
};

TEST_CASE_FIXTURE(WithHang, "an endless shader costs explain, shrink and repro one time-out") {
  write_hanging_below(1000);
  for (const char* command : {"explain", "shrink --output out", "repro --output out"}) {
    const Finished run = shell(fmt::format("vkdrift {} c.json --timeout 0.5", command));
    CHECK(run.exit_code == 3);
    CHECK_CONTAINS(run.err, "n=40: timed out after 0.5 s; --timeout");
    CHECK_CONTAINS(run.err, "skipped 2 more");
    CHECK(!contains(run.err, "n=50"));
    CHECK(!std::filesystem::exists(path() / "out"));
  }
  const Finished probe = shell("vkdrift probe --timeout 0.000001");
  CHECK(probe.exit_code == 3);
  CHECK_CONTAINS(probe.err, "the probe timed out after 1e-06 s; --timeout");
}

TEST_CASE_FIXTURE(WithHang, "explain goes on to the other rows when its worker is killed") {
  write_hanging_below(45);
  const Finished run = shell(R"sh(vkdrift explain c.json &
      tool=$!
      # Only the endless row takes the worker to two seconds of processor time.
      until [ "$(ps -o times= --ppid $tool)" -ge 2 ] 2>/dev/null || ! kill -0 $tool; do sleep 0.05; done
      grep -c vulkan /proc/$tool/maps
      pkill -SEGV -P $tool
      wait $tool)sh");
  CHECK(run.exit_code == 3);
  CHECK_MESSAGE(run.out.starts_with("0\n"), "the tool itself has loaded a driver");
  CHECK_CONTAINS(run.err, "n=40: the worker died of signal 11");
  CHECK_CONTAINS(run.out, "fail suite/case/vulkan/mine/f32/n=60");
}

TEST_CASE_FIXTURE(WithHang, "shrink keeps what it has found when a smaller case hangs") {
  write_hanging_below(2);
  const Finished run = shell("vkdrift shrink c.json --timeout 10 --output small.json");
  CHECK(run.exit_code == 0);
  CHECK_CONTAINS(run.out, "A smaller case was passed over: timed out after");
  CHECK(shell("vkdrift run small.json --no-timing").exit_code == 1);
}

}  // namespace
}  // namespace vkdrift::test
