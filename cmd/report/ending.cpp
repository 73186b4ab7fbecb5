#include <fmt/format.h>

#include "cmd/report/phrases.hpp"
#include "cmd/report/summary.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {
namespace {

std::string render_failure(const Row& row, const RerunCommand& rerun, const Palette& palette) {
  std::string text = fmt::format("{} {}\n  {}\n", palette.paint(name_of(row.status), Tone::bad),
                                 plain_text(row.id), plain_text(row.reason));
  if (row.status == Status::fail && !worst_words(row).empty())
    text += "  " + worst_words(row) + '\n';
  for (const std::string& line : finding_lines(row, Severity::fault))
    text += "  " + plain_text(line) + '\n';
  return text + fmt::format("  rerun: {}\n\n", plain_text(rerun(row)));
}

std::string list_failures(const std::vector<const Row*>& failures, const Palette& palette) {
  constexpr std::size_t most = 4;
  if (failures.empty()) return palette.paint("Nothing failed unexpectedly.", Tone::good) + '\n';
  std::string text = palette.paint("What failed:", Tone::bad) + '\n';
  for (const Row* row : std::span(failures).first(std::min(failures.size(), most)))
    text +=
        plain_text(fmt::format("  {} {}: {}", name_of(row->status), row->id, row->reason)) + '\n';
  if (failures.size() > most) text += fmt::format("  and {} more\n", failures.size() - most);
  return text;
}

std::string next_steps(const Report& report, const std::vector<const Row*>& failures,
                       bool has_tables, const Palette& palette) {
  const Row& first = report.results.rows[0];
  Table table({Align::left, Align::left});
  const auto suggest = [&](const std::string& arguments, const char* purpose) {
    table.add({{shell_word(report.program) + " " + arguments}, {purpose, Tone::faint}});
  };
  if (!has_tables) suggest("run --verbose", "every row");
  if (first.config.empty()) {
    suggest("init FILE.comp", "a config for a shader of yours");
    suggest("capture --output taken -- PROGRAM", "cases from a program's kernels");
  } else {
    table.add({{"--html report.html"}, {"add it for plots of every case", Tone::faint}});
    if (!failures.empty())
      suggest("explain " + shell_word(failures[0]->config), "where the drift enters");
  }
  return fmt::format("\n{}\n{}{}\n", palette.paint("Next:", Tone::strong),
                     failures.empty() ? "" : "  " + plain_text(report.rerun(*failures[0])) + '\n',
                     table.render(palette));
}

}  // namespace

std::string render_ending(const Report& report, const Palette& palette, bool has_tables) {
  const std::vector<Row>& rows = report.results.rows;
  std::vector<const Row*> failures;
  std::string text;
  for (const Row& row : rows) {
    if (!needs_attention(row.status)) continue;
    failures.push_back(&row);
    if (has_tables) text += render_failure(row, report.rerun, palette);
  }
  // A captured program has a summary of its own.
  const std::string program = render_program(rows, palette);
  if (rows.empty() || !program.empty() || (has_tables && !is_long_run(rows.size())))
    return text + program + render_noise(rows, false, palette) + status_counts(rows, palette) +
           '\n';
  text += render_contrasts(rows, palette);
  if (has_tables) text += render_winners(rows, palette);
  return text + render_noise(rows, true, palette) + render_remarks(rows, palette) +
         list_failures(failures, palette) + next_steps(report, failures, has_tables, palette) +
         status_counts(rows, palette) + '\n';
}

}  // namespace vkdrift
