#include <unistd.h>
#include "cmd/report/files.hpp"
#include "cmd/results/json.hpp"
#include "cmd/text/plain_text.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/own_shader.hpp"
#include "tests/support/rows.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

const std::string hostile =
    "</td></script><script>document.title='owned'</script> | `x` **b** [l](http://a.b) me@a.bc ]]> "
    "&amp; \"q\" \\ \x1b[31m\n\xff é";

struct Reported : OwnShader {
  void store(const std::string& name, const std::vector<Row>& rows) {
    write(name, results_to_json(results_with(rows)));
  }

  [[nodiscard]] std::string output_of(const std::string& command) const {
    const Finished finished = shell(command);
    REQUIRE_MESSAGE(finished.exit_code == 0, command, "\n", finished.out, finished.err);
    return finished.out;
  }

  /// The value of a JavaScript expression, once Chromium has loaded page.html.
  std::string in_browser(const std::string& expression) {
    write("probe.html", read_file(path() / "page.html") +
                            "<script>const $ = (s) => Array.from(document.querySelectorAll(s)); "
                            "const box = (e) => e.getBoundingClientRect();"
                            "document.body.textContent = 'VALUE<' + JSON.stringify(" +
                            expression + ");</script>");
    const std::string dom = output_of(
        fmt::format("HOME=$PWD timeout 120 chromium --headless --disable-gpu --no-first-run "
                    "--disable-background-networking --disable-component-update "
                    "--disable-sync --user-data-dir=$PWD/profile {} --dump-dom probe.html",
                    geteuid() == 0 ? "--no-sandbox" : ""));
    const std::size_t start = dom.find("VALUE&lt;");
    REQUIRE_MESSAGE(start != std::string::npos, "the script failed");
    return dom.substr(start + 9, dom.find_first_of("<\n", start) - start - 9);
  }
};

TEST_CASE("plain text is valid UTF-8 on one line") {
  CHECK(plain_text("a\n\x1b é€😀\xc2\x9b\xed\xa0\x80") ==
        "a \uFFFD é€😀\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD");
}

TEST_CASE_FIXTURE(Reported, "users' text stays text in every format") {
  Row row = made_up_row(hostile, hostile, 100);
  row.device = row.reason = row.config = row.op = hostile;
  row.params[hostile] = hostile;
  row.warnings = {hostile};
  row.status = Status::fail;
  store("r.json", {row});
  const Finished compared = shell(
      "vkdrift report r.json; vkdrift compare r.json r.json --junit j.xml --markdown m.md --html "
      "page.html --benchmark-json b.json");
  CHECK((compared.exit_code == 1 && !contains(compared.out, "\x1b")));

  const std::string text = plain_text(hostile);
  CHECK(output_of("xmllint --xpath 'string(//failure/@message)' j.xml") == text + '\n');
  const std::string comment =
      output_of("cmark-gfm --unsafe -e table -e autolink -e strikethrough m.md");
  for (const char* markup : {"<script", "<a ", "<strong>b"})
    CHECK_MESSAGE(!contains(comment, markup), comment);
  CHECK_CONTAINS(comment, "&lt;/script&gt; | `x` **b** [l](http://a.b)");
  CHECK(
      output_of(
          R"(python3 -c 'import json; print(json.load(open("b.json"))["benchmarks"][0]["name"])')") ==
      plain_text(row.id) + '\n');
  CHECK(in_browser(
            "[document.title, $('script').length, $('tbody .note').pop().textContent.length]") ==
        fmt::format(R"(["vkdrift: 1 row: 1 fail",2,{}])", text.size() - 5));
}

TEST_CASE_FIXTURE(Reported, "JUnit counts each kind of row") {
  std::vector<Row> rows;
  for (std::size_t i = 0; i < status_names.size(); ++i)
    rows.emplace_back(made_up_row(std::to_string(i), "v", 1)).status = static_cast<Status>(i);
  store("r.json", rows);
  CHECK(
      output_of(
          R"sh(vkdrift report r.json --junit j.xml && xmllint --xpath 'concat(/*/@tests, /*/@failures, /*/@errors, /*/@skipped, " ",
      count(//testcase), count(//failure), count(//error), count(//skipped))' j.xml)sh") ==
      "6212 6212\n");
}

TEST_CASE_FIXTURE(Reported,
                  "the Markdown of 5000 rows fits a comment, with the regression before the rest") {
  std::vector<Row> rows;
  rows.reserve(5000);
  for (int i = 0; i < 5000; ++i) rows.push_back(made_up_row(std::to_string(i), "v", 100));
  store("old.json", rows);
  rows.back() = made_up_row("4999", "v", 150);
  for (int i = 0; i < 2000; ++i) rows[i].status = Status::error;
  store("new.json", rows);
  CHECK(shell("vkdrift compare old.json new.json --markdown m.md").exit_code == 3);
  const std::string comment = read_file(path() / "m.md");
  CHECK(comment.size() <= markdown_limit);
  CHECK_CONTAINS(comment, "| **slower** | `s/4999/vulkan/v/f32` | `+50%");
  CHECK_CONTAINS(comment, "1975 more rows are left out");
}

TEST_CASE_FIXTURE(Reported, "compare.py reads the benchmark JSON, and runs its U test") {
  store("old.json", {made_up_row("c", "v", 100)});
  store("new.json", {made_up_row("c", "v", 150)});
  const std::string table =
      output_of(R"(for run in old new; do vkdrift report $run.json --benchmark-json $run.gb; done
      /usr/bin/python3 -B /usr/share/benchmark/compare.py --no-color benchmarks old.gb new.gb | tr -s ' ')");
  CHECK_CONTAINS(table, "s/c/vulkan/v/f32_median +0.5000 +0.5000 100 150");
  CHECK_CONTAINS(table, "s/c/vulkan/v/f32_pvalue 0.0000 0.0000 U Test, Repetitions: 32 vs 32");
}

TEST_CASE_FIXTURE(Reported,
                  "the page puts faster rows left, more exact ones low, and history in order") {
  for (const int run : {1, 2, 3}) {
    Row exact = made_up_row("c", "exact", 9000.0 * run);
    exact.drift = Drift{.ulp_histogram = {7}};
    store(fmt::format("{}.json", run),
          {made_up_row("c", "quick", 100), exact, made_up_row("d", "other", 5)});
  }
  std::ignore = output_of("vkdrift report 1.json 2.json 3.json --html page.html");
  CHECK(in_browser(R"js((() => {
      const [quick, exact] = $('.trade-off .mark').map(box);
      const frame = box($('.trade-off .frame')[0]);
      const past = $('.history .plot .mark.c1').slice(0, 3).map(box);
      const bars = $('.histogram .bar').slice(0, 3).map((bar) => box(bar).height);
      const checks = [quick.width > 5, quick.x < exact.x, quick.y < exact.y, quick.left > frame.left && exact.right < frame.right,
                      past[0].x < past[2].x && past[0].y > past[1].y && past[1].y > past[2].y, bars[0] >= bars[1] && bars[1] > bars[2],
                      performance.getEntriesByType('resource').length == 0];
      $('#filter')[0].value = 'OTHER pass';
      $('#filter')[0].dispatchEvent(new Event('input'));
      return [...checks.map(Number), $('.case:not([hidden])').length, $('#shown')[0].textContent];
  })())js") == R"([1,1,1,1,1,1,1,1,"1 rows shown"])");
}

TEST_CASE_FIXTURE(Reported,
                  "the page of a real run maps the wrong elements and plots both kinds of sweep") {
  write_shader(add_buffers, "if (i < y.length()) y[i] = a[i] + (i % 128 < 96 ? b[i] : 1);");
  write("c.json",
        config_of(R"("op": "add", "sweep": {"n": [32, 64]}, "backends": ["vulkan"], "inputs": {
      "a": {"dtype": "f32", "shape": ["n", 128], "random": {}}, "b": {"dtype": "f32", "shape": ["n", 128], "random": {}}},
      "variants": [{"name": "mine", "shader": "mine.comp"}, {"name": "vec4", "params": {"workgroup_size": [32, 64, 128]}}])"));
  CHECK(shell("vkdrift run c.json --time-budget 0.01 --html page.html").exit_code == 1);
  CHECK(
      in_browser(
          R"js([...['x', 'width', 'height'].map((key) => $('.map path')[0].getBBox()[key]), $('.map').length,
      $('.sweep').map((plot) => plot.querySelectorAll('.plot .mark').length), $('.mark.wrong').length])js") ==
      "[48,16,32,2,[8,3,3],2]");
}

}  // namespace
}  // namespace vkdrift::test
