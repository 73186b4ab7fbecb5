#include "cmd/commands/stored.hpp"

#include <fmt/format.h>
#include <filesystem>
#include <iostream>
#include <map>
#include "cmd/commands/rerun.hpp"
#include "cmd/judge/verdict.hpp"
#include "cmd/report/changes.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/results/bandwidth_share.hpp"
#include "cmd/results/json.hpp"
#include "cmd/results/merge.hpp"
#include "cmd/text/mistakes.hpp"
#include "cmd/text/plain_text.hpp"
#include "kernels/platform/signals.hpp"
#include "kernels/platform/whole_file.hpp"

namespace vkdrift {

namespace {

namespace fs = std::filesystem;

/// Saved outputs are named relative to the file that lists them.
void rebase_outputs(ResultsFile& file, const std::string& new_file) {
  const auto folder_of = [](const std::string& name) {
    return (fs::current_path() / name).parent_path();
  };
  for (Row& row : file.results.rows) {
    if (!row.output_file.empty())
      row.output_file = fs::proximate(folder_of(file.name) / row.output_file, folder_of(new_file))
                            .generic_string();
  }
}

/// A file may have a device's copy bandwidth without its rows' shares of it.
void fill_bandwidth_shares(Results& results) {
  for (Row& row : results.rows) {
    if (row.time && !row.time->bandwidth_share) set_bandwidth_share(row, results.device_of(row));
  }
}

/// Also checks the files to write. `verdicts` gets those of each file.
std::vector<ResultsFile> load_all(const StoredOptions& options,
                                  std::vector<StoredComparison>& verdicts) {
  std::vector<ResultsFile> files;
  bool has_rows = false;
  for (const std::string& name : options.files) {
    ResultsFile& file = files.emplace_back(load_results(name, &verdicts.emplace_back()));
    const auto is_wanted = [&](const std::string& id) {
      return passes_filters(options.filters, id);
    };
    std::erase_if(file.results.rows, [&](const Row& row) { return !is_wanted(row.id); });
    verdicts.back().keep_only(is_wanted);
    fill_bandwidth_shares(file.results);
    has_rows = has_rows || !file.results.rows.empty();
    if (!options.reports.json.empty()) rebase_outputs(file, options.reports.json);
  }
  if (!has_rows && !options.filters.empty())
    throw UsageError("--filter matches no row; it must match a whole id, so put * around a part");
  check_report_files(options.reports, {options.files.begin(), options.files.end()});
  if (options.reports.any()) survive_closed_pipes();
  return files;
}

Report report_of(const Results& results, const StoredOptions& options) {
  return {.results = results, .rerun = [&](const Row& row) {
            return stored_rerun_command(options.program, results, row);
          }};
}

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
    latest.origins.insert(latest.origins.end(), file.results.origins.begin(),
                          file.results.origins.end());
  }
  group_by_case(latest.rows);
  return latest;
}

}  // namespace

ResultsFile load_results(const std::string& file, StoredComparison* verdicts) {
  try {
    return {file, results_from_json(read_whole_file(file, std::size_t{1} << 30U), verdicts)};
  } catch (const FileError& error) {
    throw UsageError(fmt::format("{}: {}", file, error.what()));
  } catch (const BadInput& error) {
    refuse_file(file, error);
  }
}

ExitCode compare_command(const StoredOptions& options) {
  std::vector<StoredComparison> replaced;
  const std::vector<ResultsFile> files = load_all(options, replaced);
  const Results& results = files.at(1).results;
  const Comparison comparison = compare_results(files[0].results, results, options.gate);
  Report report = report_of(results, options);
  report.comparison = &comparison;
  report.history = files;
  const Palette palette = Palette::for_standard_output();
  std::cout << render_devices(results.devices(), palette)
            << render_ending(results.rows, report.rerun, palette)
            << render_changes(report, comparison, palette) << std::flush;
  write_reports(options.reports, report);
  return std::max(exit_code_of(results.rows), comparison.fails() ? ExitCode::failed : ExitCode::ok);
}

ExitCode report_command(const StoredOptions& options) {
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

ExitCode merge_command(const StoredOptions& options) {
  std::vector<StoredComparison> verdicts;
  Merger merger = merge_results(load_all(options, verdicts));
  std::vector<std::string> mistakes = std::move(merger.repeats);
  if (!options.gate.allow_missing)
    mistakes.insert(mistakes.end(), merger.gaps.begin(), merger.gaps.end());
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
            << render_matrix(merger.results, palette)
            << render_ending(merger.results.rows, report.rerun, palette);
  if (merger.shared_rows > 0)
    std::cout
        << merger.shared_rows
        << " more were repeats on a device that several runs share; the worst of each is kept\n";
  if (comparison) std::cout << render_changes(report, *comparison, palette);
  std::cout.flush();
  write_reports(options.reports, report);
  return ExitCode::ok;
}

}  // namespace vkdrift
