#include "cmd/results/json.hpp"
#include "tests/support/inspecting.hpp"

namespace vkdrift::test {

namespace {

TEST_CASE_FIXTURE(
    Workspace,
    "every built-in variant inspects clean, and meets an exact reference on the device") {
  const Finished inspected =
      shell("vkdrift inspect $PROJECT/configs/benchmarks/soundness.json --json r.json");
  CHECK_MESSAGE(inspected.exit_code == 0, inspected.out);
  for (const Row& row : results_from_json(read_file(path() / "r.json")).rows) check_passes(row);
  const Finished exact = shell(
      R"(python3 -c 'import json, sys; config = json.load(sys.stdin); json.dump({**config, "cases": [{**case, "reference": "exact"} for case in config["cases"]]}, sys.stdout)')"
      " < $PROJECT/configs/benchmarks/soundness.json > exact.json && vkdrift run exact.json "
      "--backend vulkan --no-timing");
  CHECK_MESSAGE(exact.exit_code == 0, exact.out, exact.err);
}

TEST_CASE_FIXTURE(Inspecting,
                  "inspect needs no driver, and every report has its findings as text") {
  const std::string text = "</td><script>alert(1)</script> | `x` [l](http://a.b) ]]> &amp;";
  write_case("s[t] = x[i];\ny[i] = s[t ^ 1]; // " + text + " \x1b[31m\xff", "shared float s[64];");
  const Finished finished = shell(
      "VK_DRIVER_FILES=none VK_ICD_FILENAMES=none vkdrift inspect c.json --json r.json --junit "
      "j.xml --markdown m.md --sarif s.sarif");
  CHECK(finished.exit_code == 1);
  CHECK_CONTAINS(finished.out,
                 "mine.comp:9: race: invocation 0 of workgroup 0 reads s[1], which invocation 1 "
                 "wrote at line 8");
  CHECK_CONTAINS(finished.out, "rerun: vkdrift inspect c.json --filter");
  CHECK(!contains(finished.out, "\x1b"));
  CHECK_CONTAINS(shell("xmllint --xpath 'string(//failure)' j.xml").out, text);
  const std::string comment = shell("cmark-gfm --unsafe -e table -e autolink m.md").out;
  CHECK((contains(comment, "mine.comp:9") && !contains(comment, "<script") &&
         !contains(comment, "<a ")));
  CHECK(shell(R"(python3 -c 'import json; result, = json.load(open("s.sarif"))["runs"][0]["results"]
print(result["ruleId"], result["level"], *[(at["physicalLocation"]["artifactLocation"]["uri"], at["physicalLocation"]["region"]["startLine"]) for at in result["locations"] + result["relatedLocations"]])')")
            .out == "race error ('mine.comp', 9) ('mine.comp', 8)\n");

  CHECK_CONTAINS(
      shell("rm mine.comp; vkdrift report r.json --html page.html; vkdrift report r.json").out,
      "rerun: vkdrift inspect c.json");
  const std::string page = read_file(path() / "page.html");
  CHECK_CONTAINS(
      page,
      R"(<tr class="at-fault"><td class="n faint">9</td><td class="source">y[i] = s[t ^ 1]; // &lt;/td&gt;)");
  CHECK(!contains(page, "<script>alert"));
}

TEST_CASE_FIXTURE(OwnShader, "a racy candidate cannot win, unless inspection is off") {
  write_shader(std::string(add_buffers) + "shared float s[64];",
               "uint t = i % 64; s[t] = 0; if (RACY == 0) barrier(); s[t ^ 1] = 1; if (i < "
               "y.length()) y[i] = a[i] + b[i];");
  write_config(R"("params": {"racy": [0, 1]}, "defines": {"RACY": "{racy}"})");
  CHECK(shell("vkdrift tune c.json --budget 1 --json r.json").exit_code == 0);
  const std::vector<Row> finalists = results_from_json(read_file(path() / "r.json")).rows;
  REQUIRE(finalists.size() == 1);
  CHECK_CONTAINS(finalists[0].id, "racy=0");
  CHECK(shell("vkdrift run c.json --no-timing").exit_code == 1);
  CHECK(shell("vkdrift run c.json --no-timing --inspect off").exit_code == 0);
  CHECK(shell("vkdrift run c.json --inspect some").exit_code == 2);
}

TEST_CASE_FIXTURE(Inspecting, "an endless loop is reported with its line") {
  write_case("y[i] = 1;\nfor (uint k = 1; k != 0; k += 2) {}");
  const Finished finished = shell("vkdrift inspect c.json");
  CHECK(finished.exit_code == 1);
  CHECK_CONTAINS(finished.out, "mine.comp:9: endless-loop");
}

TEST_CASE_FIXTURE(Inspecting, "a bundle carries the exact reference") {
  write_case("y[i] = exp(x[i]);");
  const Finished finished =
      shell("vkdrift repro c.json --output bundle && make -s -C bundle CXXFLAGS=-O0 run");
  CHECK_MESSAGE(finished.exit_code == 0, finished.out, finished.err);
}

TEST_CASE_FIXTURE(Workspace, "explain has exact values for a user's shader") {
  const Finished finished =
      shell("vkdrift explain $PROJECT/tests/fixtures/faults/variance-cancels.json");
  CHECK_CONTAINS(finished.out, "variance-cancels.comp:12: rounding: nearly equal values cancel");
  CHECK(!contains(finished.out, "?"));
}

}  // namespace

}  // namespace vkdrift::test
