#include "cmd/diagnose/explain.hpp"
#include <iostream>
#include "cmd/commands/commands.hpp"
#include "cmd/commands/suspects.hpp"
#include "cmd/report/phrases.hpp"
#include "cmd/report/terminal.hpp"

namespace vkdrift {
namespace {

ExitCode explain_rows(const RunOptions& options) {
  constexpr std::size_t most_shown = 8;
  Suspects suspects(options);
  std::vector<std::size_t> chosen = suspects.find_wrong(SIZE_MAX);
  if (chosen.empty()) chosen = {suspects.any_that_ran()};
  chosen.resize(std::min(chosen.size(), most_shown));
  const Palette palette = Palette::for_standard_output();
  for (const std::size_t i : chosen)
    std::cout << render_explanation(
                     explain(suspects.trials[i], suspects.rows[i], *suspects.harness), palette)
              << std::flush;
  std::cout << status_counts(suspects.rows, palette)
            << (chosen.size() < suspects.rows.size()
                    ? "; --filter or --variant picks others to explain\n"
                    : "\n");
  return exit_code_of(suspects.rows);
}

}  // namespace

Command explain_command() {
  const auto options = std::make_shared<RunOptions>();
  return {"explain", "Show where drift enters, pass by pass", diagnose_flags(*options, {}),
          [options] { return explain_rows(*options); }};
}

}  // namespace vkdrift
