#include <iostream>
#include "cmd/commands/commands.hpp"
#include "cmd/commands/stored.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/results/merge.hpp"

namespace vkdrift {
namespace {

/// Each row from the last file that has it.
Results latest_of(const std::vector<ResultsFile>& files) {
  if (files.size() == 1) return files[0].results;
  Results latest{.origins = {}};
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const ResultsFile& file : files) {
    for (Row row : file.results.rows) {
      row.origin += latest.origins.size();
      const auto [place, is_new] = places.try_emplace({row.id, row.device}, latest.rows.size());
      (is_new ? latest.rows.emplace_back() : latest.rows[place->second]) = std::move(row);
    }
    append(latest.origins, file.results.origins);
  }
  group_by_case(latest.rows);
  return latest;
}

ExitCode report_files(const StoredOptions& options) {
  std::vector<StoredComparison> verdicts;
  const std::vector<ResultsFile> files = load_all(options, verdicts);
  const Results results = latest_of(files);
  StoredComparison latest;
  for (std::size_t i = 0; i < files.size(); ++i) {
    latest.give_way_to(files[i].results);
    latest.join(verdicts[i]);
  }
  const std::optional<Comparison> comparison = latest.applied_to(results);
  Report report = report_of(results, options);
  if (comparison) report.comparison = &*comparison;
  report.history = files;
  if (!options.reports.any()) std::cout << render_stored(report, Palette::for_standard_output());
  write_reports(options.reports, report);
  return ExitCode::ok;
}

}  // namespace

Command report_command(const Invocation& invocation) {
  const auto options = std::make_shared<StoredOptions>(StoredOptions{invocation});
  return {"report", "Render stored results",
          stored_flags(*options, "One run, or several with the oldest first", {}),
          [options] { return report_files(*options); }};
}

}  // namespace vkdrift
