#include <fmt/core.h>
#include <map>

#include "cmd/report/html/listings.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

namespace {

struct ListedLine {
  std::string text;
  std::string_view mark;
  std::map<std::string, std::string> messages;  ///< as markup; the first of each kind
};

using ListedFile = std::map<std::size_t, ListedLine>;

ListedLine& mark(std::map<std::string, ListedFile>& files, const SourcePlace& place,
                 Severity severity) {
  ListedFile& file = files[place.line != 0 ? place.file : place.file + ", by instruction"];
  for (std::size_t i = 0; i < place.excerpt.size(); ++i)
    file[place.excerpt_line + i].text = place.excerpt[i];
  ListedLine& line = file[place.line != 0 ? place.line : place.instruction];
  if (line.mark.empty() || severity == Severity::fault)
    line.mark = severity == Severity::fault ? "at-fault" : "noted";
  return line;
}

}  // namespace

std::string marked_listings(std::span<const Row> rows) {
  constexpr std::size_t most_findings = 1000;
  std::map<std::string, ListedFile> files;
  std::size_t count = 0;
  for (const Row& row : rows) {
    for (const LineFinding& finding : row.line_findings) {
      if (count == most_findings) break;
      if (finding.other) mark(files, *finding.other, finding.severity);
      const std::string message =
          fmt::format(R"(<b class="{}">{}</b> {} <span class="faint">{}</span>)",
                      finding.severity == Severity::fault ? "bad" : "warning",
                      markup_text(finding.kind), markup_text(finding.message), markup_text(row.id));
      count += mark(files, finding.place, finding.severity)
                       .messages.try_emplace(finding.kind, message)
                       .second
                   ? 1
                   : 0;
    }
  }
  std::string html = files.empty() ? "" : "<h2>Findings by line</h2>";
  for (const auto& [name, lines] : files) {
    html += fmt::format(R"(<div class="list"><table class="listing"><caption>{}</caption>)",
                        markup_text(name));
    std::size_t next = lines.begin()->first;
    for (const auto& [number, line] : lines) {
      if (std::exchange(next, number + 1) != number)
        html += R"(<tr><td class="n faint">⋮</td><td></td></tr>)";
      html += fmt::format(
          R"(<tr class="{}"><td class="n faint">{}</td><td class="source">{}</td></tr>)", line.mark,
          number, markup_text(line.text));
      for (const auto& entry : line.messages)
        html += R"(<tr><td></td><td class="note">)" + entry.second + "</td></tr>\n";
    }
    html += "</table></div>\n";
  }
  return html;
}

}  // namespace vkdrift
