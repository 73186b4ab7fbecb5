#include <fmt/core.h>
#include "cmd/report/phrases.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

std::string render_changes(const Report& report, const Comparison& comparison,
                           const Palette& palette) {
  Table table({Align::left, Align::left, Align::left});
  bool lost_coverage = false;
  for (const RowChange* change : notable_changes(comparison)) {
    const bool is_missing = change->presence == Presence::missing;
    table.add({{verdict_words(*change), tone_of(*change)},
               {report.label_of(change->row(), is_missing)},
               {change_words(*change)}});
    lost_coverage = lost_coverage || (change->fails && change->presence != Presence::both);
  }
  std::string text = table.render(palette);
  for (const std::string& caveat : comparison.caveats) {
    if (caveat != comparison.why_void)
      text += fmt::format("  {} {}\n", palette.paint("note:", Tone::warning), plain_text(caveat));
  }
  if (lost_coverage)
    text +=
        "  Lost rows fail the gate. If that is intended, record a new baseline or pass "
        "--allow-missing.\n";
  if (!comparison.why_void.empty())
    return fmt::format("\n{}{}: {}\n", text, palette.paint("the gate cannot pass", Tone::bad),
                       plain_text(comparison.why_void));
  const bool fails = comparison.fails();
  return fmt::format(
      "\n{}{} against the baseline: {}\n", text,
      palette.paint(fails ? "regression" : "no regression", fails ? Tone::bad : Tone::good),
      change_counts(comparison));
}

}  // namespace vkdrift
