#include "cmd/results/merge.hpp"
#include <iostream>
#include "cmd/commands/commands.hpp"
#include "cmd/commands/stored.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/text/mistakes.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {
namespace {

ExitCode merge_files(const StoredOptions& options) {
  std::vector<StoredComparison> verdicts;
  Merger merger = merge_results(load_all(options, verdicts));
  std::vector<std::string> mistakes = std::move(merger.conflicts);
  if (!options.gate.allow_missing) append(mistakes, merger.gaps);
  for (std::string& mistake : mistakes) mistake = plain_text(mistake);
  if (!options.gate.allow_missing && !merger.gaps.empty())
    mistakes.back() += "; --allow-missing merges what there is";
  refuse_mistakes(mistakes);
  for (const std::string& gap : merger.gaps) std::cerr << "vkdrift: " << plain_text(gap) << '\n';

  StoredComparison joined;
  for (const StoredComparison& part : verdicts) joined.join(part);
  const std::optional<Comparison> comparison = joined.applied_to(merger.results);
  Report report = report_of(merger.results, options);
  if (comparison) report.comparison = &*comparison;
  const Palette palette = Palette::for_standard_output();
  std::cout << render_devices(merger.results.devices(), palette)
            << render_matrix(merger.results, palette) << render_ending(report, palette);
  if (merger.shared_rows > 0)
    std::cout
        << merger.shared_rows
        << " more were repeats on a device that several runs share; the worst of each is kept\n";
  if (comparison) std::cout << render_changes(report, *comparison, palette);
  std::cout.flush();
  write_reports(options.reports, report);
  return ExitCode::ok;
}

}  // namespace

Command merge_command(const Invocation& invocation) {
  const auto options = std::make_shared<StoredOptions>(StoredOptions{invocation});
  const Flag gaps{"--allow-missing", switch_value(options->gate.allow_missing),
                  "Merge although shards are missing"};
  return {"merge", "Join the results of shards or devices",
          stored_flags(*options, "What each part wrote with --json", {gaps}),
          [options] { return merge_files(*options); }};
}

}  // namespace vkdrift
