#include "cmd/report/files.hpp"

#include <fmt/core.h>
#include "cmd/report/numbers.hpp"
#include "cmd/report/phrases.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

namespace {

struct Tally {
  std::size_t tests = 0;
  std::map<std::string_view, std::size_t> outcomes;
  double seconds = 0;
  std::string body;

  void add(std::string_view outcome, double time) {
    ++tests;
    ++outcomes[outcome];
    seconds += time;
  }

  std::string attributes() {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.9f}")", tests,
                       outcomes["failure"], outcomes["error"], outcomes["skipped"], seconds);
  }
};

struct Outcome {
  std::string_view element;  ///< empty for a pass
  std::string type;
  std::string message;
};

Outcome outcome_of(const Row* row, const RowChange* change) {
  if (row != nullptr && needs_attention(row->status))
    return {row->status == Status::error ? "error" : "failure", std::string(name_of(row->status)),
            row->reason};
  if (change != nullptr && (change->fails || row == nullptr)) {
    const std::string words =
        row == nullptr ? "it is in the baseline, and did not run" : change_words(*change);
    return {change->fails ? "failure" : "skipped", "regression",
            verdict_words(*change) + ": " + words};
  }
  if (row == nullptr || row->status == Status::pass) return {};
  return {"skipped", "",
          (row->status == Status::known_failure ? "known failure: " : "") + row->reason};
}

std::string details_of(const Row& row, const Outcome& outcome, const Report& report) {
  std::string text;
  std::vector<std::string> lines{outcome.message, worst_words(row)};
  append(lines, finding_lines(row, Severity::fault));
  lines.push_back("rerun: " + report.rerun(row));
  for (const std::string& line : lines) {
    if (!line.empty()) text += markup_text(line) + '\n';
  }
  return text;
}

std::string figures_of(const Row& row, const RowChange* change) {
  if (!row.drift) return "";
  std::string warnings;
  for (const std::string& warning : row.warnings) warnings += "; warning: " + markup_text(warning);
  for (const std::string& note : finding_lines(row, Severity::note))
    warnings += "; " + markup_text(note);
  return fmt::format(
      "      <system-out>max ULP {}, {} of the bound{}{}{}</system-out>\n",
      format_figure(row.drift->max_ulp), markup_text(format_share(row.drift->bound_used)),
      row.time ? ", " + format_duration(row.time->median_ns) : "",
      change != nullptr && change->skips_drift ? "; drift was not compared with the baseline's"
                                               : "",
      warnings);
}

}  // namespace

std::string render_junit(const Report& report) {
  Tally all;
  std::map<std::string, Tally> suites;
  const auto add_case = [&](const Row& named, const Outcome& outcome, double seconds,
                            const std::string& details, const std::string& figures) {
    Tally& suite = suites[report.is_matrix ? named.suite + " on " + named.device : named.suite];
    all.add(outcome.element, seconds);
    suite.add(outcome.element, seconds);
    suite.body += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.9f}\">\n",
                              markup_text(named.suite + "." + named.case_name),
                              markup_text(report.label_of(named)), seconds);
    if (outcome.element == "skipped") {
      suite.body += fmt::format("      <skipped message=\"{}\"/>\n", markup_text(outcome.message));
    } else if (!outcome.element.empty()) {
      suite.body +=
          fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n", outcome.element,
                      outcome.type, markup_text(outcome.message), details);
    }
    suite.body += figures + "    </testcase>\n";
  };
  for (const Row& row : report.results.rows) {
    const RowChange* change = report.change_of(row);
    const Outcome outcome = outcome_of(&row, change);
    add_case(row, outcome, row.time ? row.time->median_ns * 1e-9 : 0,
             outcome.element.empty() ? "" : details_of(row, outcome, report),
             figures_of(row, change));
  }
  for (std::size_t i = report.results.rows.size();
       report.comparison != nullptr && i < report.comparison->rows.size(); ++i) {
    const RowChange& missing = report.comparison->rows[i];
    add_case(missing.row(), outcome_of(nullptr, &missing), 0, "", "");
  }
  const Row run{
      .id = "vkdrift/run", .suite = "vkdrift", .case_name = "run", .device = "any device"};
  if (report.results.was_interrupted()) {
    add_case(run, {"error", "interrupted", "the run was interrupted, so rows may be missing"}, 0,
             "", "");
  } else if (report.comparison != nullptr && !report.comparison->why_void.empty()) {
    add_case(run, {"error", "gate", report.comparison->why_void}, 0, "", "");
  }

  std::string text =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"vkdrift\" {}>\n",
                  all.attributes());
  for (auto& [name, suite] : suites)
    text += fmt::format("  <testsuite name=\"{}\" {}>\n{}  </testsuite>\n", markup_text(name),
                        suite.attributes(), suite.body);
  return text + "</testsuites>\n";
}

}  // namespace vkdrift
