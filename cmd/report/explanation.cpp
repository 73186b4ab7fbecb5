#include <fmt/format.h>
#include "cmd/report/phrases.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

namespace {

std::string range_of(const StageTrace& stage) {
  std::vector<std::string> parts;
  if (stage.low == stage.high) parts.push_back(fmt::format("{:.6g}", stage.low));
  if (stage.low < stage.high)
    parts.push_back(fmt::format("{:.6g} to {:.6g}", stage.low, stage.high));
  if (stage.infinities > 0) parts.push_back(fmt::format("{} infinite", stage.infinities));
  if (stage.nans > 0) parts.push_back(fmt::format("{} NaN", stage.nans));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string render_stages(const char* kind, const std::vector<StageTrace>& stages,
                          const Palette& palette) {
  if (stages.empty()) return "";
  const auto error = [](std::optional<double> size) {
    return size ? fmt::format("{:.3g}", *size) : "?";
  };
  Table table({Align::left, Align::left, Align::right, Align::right, Align::left});
  table.add_header({kind, "values", "adds", "inherits"});
  for (const StageTrace& stage : stages)
    table.add({{stage.name},
               {range_of(stage)},
               {error(stage.added)},
               {error(stage.inherited)},
               {stage.is_beyond_bound ? "beyond its bound" : "", Tone::bad}});
  return table.render(palette) + '\n';
}

}  // namespace

std::string render_explanation(const Explanation& explanation, const Palette& palette) {
  const Row& row = explanation.row;
  std::string text = fmt::format("{} {}\n", palette.paint(name_of(row.status), tone_of(row.status)),
                                 palette.paint(plain_text(row.id), Tone::strong));
  const auto say = [&](const std::string& line) {
    text += line.empty() ? "" : "  " + plain_text(line) + '\n';
  };
  say(row.reason);
  say(worst_words(row));
  for (const std::string& line : finding_lines(row, Severity::fault)) say(line);
  text += '\n' + render_stages("pass", explanation.passes, palette) +
          render_stages("step", explanation.steps, palette);
  for (const std::string& finding : explanation.findings) say(finding);
  const bool is_finite = std::ranges::all_of(
      explanation.passes, [](const StageTrace& pass) { return pass.nans + pass.infinities == 0; });
  if (explanation.findings.empty())
    say(is_finite ? "No pass stores an overflow, an underflow or a NaN."
                  : "Each pass that stores a NaN or an infinity was given one, so it may only pass "
                    "them on.");
  if (!explanation.passing.empty()) {
    say(fmt::format("These pass in its place: {}.", fmt::join(explanation.passing, ", ")));
  } else if (explanation.failing > 0) {
    say("No built-in variant passes in its place.");
  }
  for (const std::string& error : explanation.errors) say("No verdict for " + error + ".");
  return text + '\n';
}

}  // namespace vkdrift
