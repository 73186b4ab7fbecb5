#include "cmd/report/files.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include "cmd/measure/rounds.hpp"
#include "cmd/report/html/case_plots.hpp"
#include "cmd/report/html/listings.hpp"
#include "cmd/report/numbers.hpp"
#include "cmd/report/phrases.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

namespace {

constexpr std::size_t most_open_cases = 20;
constexpr std::size_t most_open_lines = 30;
// More would not open in a browser.
constexpr std::size_t most_lines = 1000;
constexpr std::size_t most_shown_rows = 3000;

std::string_view class_of(Tone tone) {
  constexpr std::array names{"", "strong", "faint", "good", "warning", "bad"};
  return names[static_cast<std::size_t>(tone)];
}

std::string cell(std::string_view text, std::string_view kind = "", std::string_view title = "") {
  return fmt::format("<td{}{}>{}</td>", kind.empty() ? "" : fmt::format(R"( class="{}")", kind),
                     title.empty() ? "" : fmt::format(R"( title="{}")", markup_text(title)),
                     markup_text(text));
}

std::string left_out(std::size_t rows) {
  return fmt::format(
      R"(<p class="warning">{} more rows are left out here. <code>vkdrift report --filter</code> picks others.</p>)",
      rows);
}

/// A long list scrolls in a box, so that it does not bury the cases.
std::string section(std::string_view title, const std::vector<std::string>& lines) {
  if (lines.empty()) return "";
  std::string html = fmt::format(R"(<h2>{}</h2><div class="{}"><table>)", title,
                                 lines.size() > most_open_lines ? "list long" : "list");
  for (const std::string& line : std::span(lines).first(std::min(lines.size(), most_lines)))
    html += "<tr>" + line + "</tr>\n";
  return html + "</table></div>\n" +
         (lines.size() > most_lines ? left_out(lines.size() - most_lines) : "");
}

class Page {
 public:
  explicit Page(const Report& report) : report_(report), history_(report.history) {}

  [[nodiscard]] std::string render() const {
    std::string html = header() + section("Rows that need attention", failures()) +
                       marked_listings(report_.results.rows) +
                       section("Against the baseline", changes()) + section("By device", matrix());
    html +=
        R"(<div id="tools" hidden><input id="filter" type="search" placeholder="Filter by words, such as: mean f16 fail" aria-label="Filter">)"
        R"(<label><input id="attention" type="checkbox"> only what needs attention</label><span id="shown"></span></div>)";
    const bool opens_all = cases_of(report_.results.rows, Grain::point).size() <= most_open_cases;
    std::size_t shown = 0;
    for (const auto rows : shown_cases()) {
      html += whole_case(rows, opens_all);
      shown += rows.size();
    }
    if (shown < report_.results.rows.size()) html += left_out(report_.results.rows.size() - shown);
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>vkdrift: {}</title><style>{}</style></head>
<body>{}<script>{}</script></body></html>
)",
                       status_counts(report_.results.rows), page_assets().at("page.css"), html,
                       page_assets().at("page.js"));
  }

 private:
  /// Where not all fit, those that need a look come first, each from the first row that does.
  [[nodiscard]] std::vector<std::span<const Row>> shown_cases() const {
    std::vector<std::span<const Row>> cases = cases_of(report_.results.rows, Grain::whole_sweep);
    if (report_.results.rows.size() <= most_shown_rows) return cases;
    const auto is_bad = [this](const Row& row) { return needs_look(row) || row.cannot_judge; };
    std::ranges::stable_partition(
        cases, [&](std::span<const Row> rows) { return std::ranges::any_of(rows, is_bad); });
    std::size_t room = most_shown_rows;
    for (std::span<const Row>& rows : cases) {
      const auto bad = std::ranges::find_if(rows, is_bad);
      if (rows.size() > room && bad != rows.end()) rows = {bad, rows.end()};
      rows = rows.first(std::min(rows.size(), room));
      room -= rows.size();
    }
    std::erase_if(cases, [](std::span<const Row> rows) { return rows.empty(); });
    return cases;
  }

  [[nodiscard]] std::string header() const {
    const Headline headline = headline_of(report_);
    const std::string gaps = gap_words(report_.results);
    std::string html = fmt::format(
        R"(<h1>vkdrift <span class="{}">{}</span></h1><p class="lead">{}.{}{}</p><ul class="facts">)",
        class_of(headline.tone), headline.words, status_counts(report_.results.rows),
        report_.comparison != nullptr
            ? " Against the baseline: " + change_counts(*report_.comparison) + "."
            : "",
        gaps.empty() ? "" : " " + gaps);
    const auto fact = [&](const std::string& text, std::string_view kind = "") {
      html += fmt::format(R"(<li class="{}">{}</li>)", kind, markup_text(text));
    };
    for (const DeviceRecord& device : report_.results.devices())
      fact(device.backend + ": " + device_words(device));
    const Origin& origin = report_.results.origins.back();
    fact(fmt::format("vkdrift {} ({}), seed {}{}", origin.tool_version, origin.tool_commit,
                     origin.seed, origin.started.empty() ? "" : ", " + origin.started));
    for (std::size_t i = 0; report_.comparison != nullptr && i < report_.comparison->caveats.size();
         ++i)
      fact(report_.comparison->caveats[i], "warning");
    return html + "</ul>\n";
  }

  [[nodiscard]] std::string link_to(const Row& row) const {
    return fmt::format(R"(<td><a href="#row-{}">{}</a></td>)", &row - report_.results.rows.data(),
                       markup_text(report_.label_of(row)));
  }

  [[nodiscard]] std::vector<std::string> failures() const {
    std::vector<std::string> lines;
    for (const Row& row : report_.results.rows) {
      if (!needs_attention(row.status)) continue;
      const std::string worst = worst_words(row);
      lines.push_back(fmt::format(
          R"({}{}<td class="note">{}<br><code>{}</code></td>)", cell(name_of(row.status), "bad"),
          link_to(row), markup_text(worst.empty() ? row.reason : row.reason + "; " + worst),
          markup_text(report_.rerun(row))));
    }
    return lines;
  }

  [[nodiscard]] std::vector<std::string> changes() const {
    std::vector<std::string> lines;
    if (report_.comparison == nullptr) return lines;
    for (const RowChange* change : notable_changes(*report_.comparison)) {
      lines.push_back(cell(verdict_words(*change), class_of(tone_of(*change))) +
                      (change->after != nullptr ? link_to(*change->after)
                                                : cell(report_.label_of(*change->before, true))) +
                      cell(change_words(*change), "note"));
    }
    return lines;
  }

  [[nodiscard]] std::vector<std::string> matrix() const {
    std::vector<std::string> lines;
    for (const std::vector<Cell>& cells : device_matrix(report_.results)) {
      std::string line;
      for (const Cell& one : cells)
        line += lines.empty() ? "<th>" + markup_text(one.text) + "</th>"
                              : cell(one.text, class_of(one.tone));
      lines.push_back(std::move(line));
    }
    return lines;
  }

  [[nodiscard]] bool needs_look(const Row& row) const {
    const RowChange* change = report_.change_of(row);
    return needs_attention(row.status) || (change != nullptr && change->fails);
  }

  [[nodiscard]] std::string line_of(const Row& row, const Marks& marks) const {
    std::string html = fmt::format(
        R"(<tr id="row-{}"{}>{}<td>{}{}</td>{})", &row - report_.results.rows.data(),
        needs_look(row) ? R"( class="attention")" : "", cell(marks.group_of(row), "faint"),
        swatch(marks.of(row)), markup_text(variant_label(row)),
        cell(name_of(row.status), class_of(tone_of(row.status))));
    html += row.drift ? cell(format_figure(row.drift->max_ulp), "n") +
                            cell(format_share(row.drift->bound_used), "n") + "<td>" +
                            small_histogram(*row.drift) + "</td>"
                      : R"(<td colspan="3"></td>)";
    html +=
        row.time
            ? cell(format_duration(row.time->median_ns), "n",
                   row.costs ? cost_words(*row.costs) : "") +
                  cell(format_share(relative_spread(*row.time)), "n faint",
                       row.time->stopped == Stop::budget ? "the budget ran out first" : "") +
                  cell(format_figure(row.time->gb_per_s), "n") +
                  cell(row.time->bandwidth_share ? format_share(*row.time->bandwidth_share) : "",
                       "n")
            : R"(<td colspan="4"></td>)";
    if (const RowChange* change = report_.change_of(row))
      html += cell(verdict_with_ratio(*change), class_of(tone_of(*change)), change_words(*change));
    return html + cell(needs_attention(row.status) ? row.reason : note_of(row), "note faint") +
           "</tr>\n";
  }

  [[nodiscard]] std::string one_point(std::span<const Row> rows, const Marks& marks,
                                      bool is_open) const {
    const bool is_bad =
        std::ranges::any_of(rows, [this](const Row& row) { return needs_look(row); });
    std::string html = fmt::format(
        R"(<details class="case"{}><summary><b>{}</b> <span class="faint">{}</span><span class="{}">{}</span></summary>)"
        R"(<div class="list"><table><thead><tr><th></th><th>variant</th><th>status</th><th class="n">max ULP</th><th class="n">of bound</th><th>ULP, 0 to 1k</th>)"
        R"(<th class="n">time</th><th class="n">±</th><th class="n">GB/s</th><th class="n">of copy</th>{}<th></th></tr></thead><tbody>)",
        is_open ? " open" : "", markup_text(case_label(rows[0])), markup_text(call_label(rows[0])),
        is_bad ? "count bad" : "count faint", status_counts(rows),
        report_.comparison != nullptr ? "<th>baseline</th>" : "");
    for (const Row& row : rows) html += line_of(row, marks);
    html += "</tbody></table></div>";
    for (const std::string& warning : warnings_of(rows))
      html += R"(<p class="warning">)" + markup_text(warning) + "</p>";
    return html + R"(<div class="plots">)" + point_plots(rows, marks) +
           history_.plots(rows, marks) + "</div></details>\n";
  }

  [[nodiscard]] std::string whole_case(std::span<const Row> rows, bool is_open) const {
    const Marks marks(rows, report_.is_matrix);
    const std::string sweep = shape_sweep_plot(rows, marks);
    std::string html;
    if (!sweep.empty()) {
      html = fmt::format(
          R"(<details class="case"{}><summary><b>{}</b> <span class="faint">the sweep</span></summary><div class="plots">{}</div></details>)",
          is_open ? " open" : "", markup_text(rows[0].suite + "/" + rows[0].case_name), sweep);
    }
    for (const auto point : cases_of(rows, Grain::point)) html += one_point(point, marks, is_open);
    return html;
  }

  const Report& report_;
  History history_;
};

}  // namespace

std::string render_html(const Report& report) { return Page(report).render(); }

}  // namespace vkdrift
