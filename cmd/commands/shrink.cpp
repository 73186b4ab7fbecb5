#include "cmd/diagnose/shrink.hpp"
#include <fmt/core.h>
#include <iostream>
#include "cmd/commands/commands.hpp"
#include "cmd/commands/run.hpp"
#include "cmd/commands/suspects.hpp"
#include "cmd/report/phrases.hpp"
#include "cmd/text/plain_text.hpp"
#include "kernels/platform/files.hpp"
#include "kernels/platform/signals.hpp"

namespace vkdrift {
namespace {

ExitCode shrink_row(const DiagnoseOptions& options) {
  Suspects suspects(options.rows);
  check_output_file("--output", options.output, files_read(options.rows, suspects.cases));
  survive_closed_pipes();
  const std::vector<std::size_t> wrong = suspects.find_wrong(1);
  if (wrong.empty()) {
    std::ignore = suspects.any_that_passed();
    throw UsageError(
        "no row fails here, so there is nothing to shrink; for another device's fault, add "
        "--profile or --emulate");
  }
  const Row& row = suspects.rows[wrong[0]];
  std::cout << plain_text(fmt::format("from {}  {}", row.id, call_label(row))) << '\n'
            << std::flush;
  const Shrunk shrunk =
      shrink(suspects.trials[wrong[0]], row,
             {options.output, options.budget_seconds, options.rows.repeat}, *suspects.harness);
  write_atomically(options.output, {shrunk.config});
  const std::string worst = worst_words(shrunk.row);
  std::cout << plain_text(fmt::format(
                   "to   {}, in {} tries{}", call_label(shrunk.row), shrunk.tries,
                   shrunk.spent_limit.empty() ? "" : "; " + shrunk.spent_limit + " ran out"))
            << "\n  " << plain_text(shrunk.row.reason + (worst.empty() ? "" : "; " + worst))
            << '\n';
  for (const std::string& remark : shrunk.remarks) std::cout << "  " << plain_text(remark) << '\n';
  std::cout << "wrote " << options.output << '\n';
  return ExitCode::ok;
}

}  // namespace

Command shrink_command() {
  const auto options = std::make_shared<DiagnoseOptions>();
  const Flags own{
      {"--budget", seconds_value(options->budget_seconds), "The time for it (default: 60)"},
      Flag{"--output", path_value(options->output), "Where to write the config"}.required()};
  return {"shrink", "Find the smallest case that still fails", diagnose_flags(options->rows, own),
          [options] { return shrink_row(*options); }};
}

}  // namespace vkdrift
