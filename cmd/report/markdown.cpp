#include "cmd/report/files.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "cmd/report/numbers.hpp"
#include "cmd/report/phrases.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

namespace {

constexpr std::size_t longest_text = 400;
constexpr std::size_t most_open_lines = 25;
constexpr std::size_t most_bullets = 8;

/// A user's text as code, where it can be no markup, link or mention, and cannot end a table's
/// cell.
std::string code(std::string_view text) {
  const std::string plain =
      plain_text(text.substr(0, longest_text)) + (text.size() > longest_text ? "..." : "");
  if (plain.find_first_not_of(' ') == std::string::npos) return "";
  if (plain.find_first_of("`|\\<>&") == std::string::npos) return '`' + plain + '`';
  std::string escaped;
  for (const char c : plain) {
    const bool is_punctuation =
        std::string_view("`|\\<>&*_[]~$!:.@").find(c) != std::string_view::npos;
    escaped += is_punctuation ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
    // Addresses are sought after entities are read, so a comment has to split them.
    if (c == '@') escaped += "<!---->";
  }
  return "<code>" + escaped + "</code>";
}

using Line = std::vector<std::string>;

class Comment {
 public:
  void add(const std::string& text) { text_ += text; }

  /// The first line is the header. Those that do not fit are counted instead.
  void add_table(const std::string& title, const std::vector<Line>& lines, bool is_folded) {
    if (lines.size() < 2) return;
    constexpr std::size_t reserve = 1500;
    const std::size_t room =
        (markdown_limit - reserve - std::min(text_.size(), markdown_limit - reserve)) /
        (is_folded ? 1 : 2);
    const auto render = [](const Line& cells) {
      return fmt::format("| {} |\n", fmt::join(cells, " | "));
    };
    std::string table = render(lines[0]) + render(Line(lines[0].size(), "---"));
    std::size_t next = 1;
    for (; next < lines.size() && (is_folded || next <= most_open_lines); ++next) {
      const std::string line = render(lines[next]);
      if (table.size() + line.size() > room) break;
      table += line;
    }
    if (next == 1) table.clear();
    if (next < lines.size())
      table += fmt::format(
          "\n{} more rows are left out here. The HTML and JSON reports have them all.\n",
          lines.size() - next);
    text_ += is_folded
                 ? fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n", title, table)
                 : fmt::format("\n**{}**\n\n{}", title, table);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

std::string bullets(const std::vector<std::string>& items) {
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), most_bullets); ++i)
    text += "- " + code(items[i]) + '\n';
  return items.size() > most_bullets
             ? text + fmt::format("- and {} more\n", items.size() - most_bullets)
             : text;
}

std::vector<Line> failure_lines(const Report& report) {
  std::vector<Line> lines{{"status", "row", "why"}};
  for (const Row& row : report.results.rows) {
    if (needs_attention(row.status))
      lines.push_back({std::string(name_of(row.status)), code(report.label_of(row)),
                       code(row.reason) + " " + code(worst_words(row))});
  }
  return lines;
}

std::vector<Line> source_lines(const Report& report) {
  std::vector<Line> lines{{"line", "kind", "finding", "source"}};
  std::set<std::string> seen;
  for (const Row& row : report.results.rows) {
    for (const LineFinding& finding : row.line_findings) {
      const std::string kind =
          code(finding.kind) + (finding.severity == Severity::note ? " (note)" : "");
      if (seen.insert(kind + finding.place.label()).second)
        lines.push_back(
            {code(finding.place.label()), kind, code(finding.message), code(finding.place.text())});
    }
  }
  return lines;
}

std::vector<Line> warning_lines(const Report& report) {
  std::vector<Line> lines{{"case", "warning"}};
  for (const auto rows : cases_of(report.results.rows, Grain::point)) {
    for (const std::string& warning : warnings_of(rows))
      lines.push_back({code(case_label(rows[0])), code(warning)});
  }
  return lines;
}

std::vector<Line> change_lines(const Report& report) {
  std::vector<Line> lines{{"verdict", "row", "change"}};
  for (const RowChange* change : notable_changes(*report.comparison)) {
    const std::string verdict = verdict_words(*change);
    lines.push_back({change->fails ? "**" + verdict + "**" : verdict,
                     code(report.label_of(change->row())), code(change_words(*change))});
  }
  return lines;
}

std::vector<Line> matrix_lines(const Results& results) {
  std::vector<Line> lines;
  for (const std::vector<Cell>& cells : device_matrix(results)) {
    Line& line = lines.emplace_back();
    for (const Cell& cell : cells)
      line.push_back(lines.size() == 1 || line.empty() ? code(cell.text) : cell.text);
  }
  return lines;
}

std::vector<Line> row_lines(const Report& report) {
  std::vector<Line> lines{{"row", "status", "max ULP", "time", "GB/s"}};
  if (report.comparison != nullptr) lines[0].emplace_back("against the baseline");
  for (const Row& row : report.results.rows) {
    Line line{code(report.label_of(row)), std::string(name_of(row.status)),
              row.drift ? format_figure(row.drift->max_ulp) : "",
              row.time ? format_duration(row.time->median_ns) : "",
              row.time ? format_figure(row.time->gb_per_s) : ""};
    if (const RowChange* change = report.change_of(row))
      line.push_back(verdict_with_ratio(*change));
    lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace

std::string render_markdown(const Report& report) {
  Comment comment;
  const Headline headline = headline_of(report);
  const std::string_view alarm = headline.tone == Tone::bad ? "❌" : "⚠️";
  comment.add(fmt::format("### {} vkdrift {}\n\n{}.", headline.tone == Tone::good ? "✅" : alarm,
                          headline.words, status_counts(report.results.rows)));
  std::vector<std::string> facts;
  for (const DeviceRecord& device : report.results.devices())
    facts.push_back(device.name + "; " + device.driver);
  if (const std::string gaps = gap_words(report.results); !gaps.empty()) comment.add(" " + gaps);
  if (report.comparison != nullptr)
    comment.add(fmt::format(" Against the baseline: {}.", change_counts(*report.comparison)));
  comment.add("\n\n" + bullets(facts) +
              (report.comparison != nullptr ? bullets(report.comparison->caveats) : ""));

  comment.add_table("Rows that need attention", failure_lines(report), false);
  if (report.comparison != nullptr) comment.add_table("Changes", change_lines(report), false);
  comment.add_table("Findings by line", source_lines(report), false);
  comment.add_table("Warnings", warning_lines(report), false);
  comment.add_table("By device", matrix_lines(report.results), true);
  comment.add_table("All rows", row_lines(report), true);
  return comment.text();
}

}  // namespace vkdrift
