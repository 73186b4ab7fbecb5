#include <iostream>
#include "cmd/commands/commands.hpp"
#include "cmd/commands/flags.hpp"
#include "cmd/commands/stored.hpp"
#include "cmd/judge/verdict.hpp"
#include "cmd/report/terminal.hpp"

namespace vkdrift {
namespace {

ExitCode compare_files(const StoredOptions& options) {
  std::vector<StoredComparison> replaced;
  const std::vector<ResultsFile> files = load_all(options, replaced, true);
  const Results& results = files.at(1).results;
  const Comparison comparison = compare_results(files[0].results, results, options.gate);
  Report report = report_of(results, options);
  report.comparison = &comparison;
  report.history = files;
  const Palette palette = Palette::for_standard_output();
  std::cout << render_devices(results.devices(), palette) << render_ending(report, palette)
            << render_changes(report, comparison, palette) << std::flush;
  if (!comparison.why_void.empty()) std::cerr << "vkdrift: " << comparison.why_void << '\n';
  write_reports(options.reports, report);
  return std::max(exit_code_of(results.rows), exit_code_of(comparison));
}

}  // namespace

Command compare_command(const Invocation& invocation) {
  const auto options = std::make_shared<StoredOptions>(StoredOptions{invocation});
  const Flags gating = in_group("Gating", gate_flags(options->gate));
  return {"compare", "Fail on a regression between two results",
          stored_flags(*options, "The old results, and the new", gating, 2),
          [options] { return compare_files(*options); }};
}

}  // namespace vkdrift
