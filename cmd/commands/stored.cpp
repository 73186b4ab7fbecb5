#include "cmd/commands/stored.hpp"

#include <fmt/format.h>
#include <filesystem>
#include "cmd/commands/flags.hpp"
#include "cmd/judge/verdict.hpp"
#include "cmd/results/json.hpp"
#include "kernels/platform/files.hpp"
#include "kernels/platform/signals.hpp"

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

}  // namespace

std::vector<ResultsFile> load_all(const StoredOptions& options,
                                  std::vector<StoredComparison>& verdicts, bool is_comparison) {
  std::vector<ResultsFile> files;
  bool has_rows = false;
  for (const std::string& name : options.files) {
    verdicts.emplace_back();
    ResultsFile& file =
        files.emplace_back(load_results(name, is_comparison ? nullptr : &verdicts.back()));
    const auto is_wanted = [&](const std::string& id) {
      return passes_filters(options.filters, id);
    };
    std::erase_if(file.results.rows, [&](const Row& row) { return !is_wanted(row.id); });
    verdicts.back().keep_only(is_wanted);
    // A file may have a device's copy bandwidth without its rows' shares of it.
    for (Row& row : file.results.rows) {
      if (row.time && !row.time->bandwidth_share) file.results.set_bandwidth_share(row);
    }
    has_rows = has_rows || !file.results.rows.empty();
    if (!options.reports.json.empty()) rebase_outputs(file, options.reports.json);
  }
  if (!has_rows && !options.filters.empty())
    throw UsageError("--filter matches no row; it must match a whole id, so put * around a part");
  const auto has_times = [](const ResultsFile& file) { return file.results.has_times(); };
  if (!options.reports.benchmark_json.empty() &&
      std::ranges::none_of(std::span(files).last(is_comparison ? 1 : files.size()), has_times))
    throw UsageError(
        "--benchmark-json needs times, and these results have none; run without --no-timing");
  check_report_files(options.reports, {options.files.begin(), options.files.end()});
  if (options.reports.any()) survive_closed_pipes();
  return files;
}

Report report_of(const Results& results, const StoredOptions& options) {
  return {
      .results = results,
      .rerun =
          [&](const Row& row) { return stored_rerun_command(options.invocation, results, row); },
      .program = options.invocation.program};
}

ResultsFile load_results(const std::string& file, StoredComparison* verdicts) {
  try {
    return {file, results_from_json(read_whole_file(file, std::size_t{1} << 30U), verdicts)};
  } catch (const FileError& error) {
    throw UsageError(fmt::format("{}: {}", file, error.what()));
  } catch (const BadInput& error) {
    refuse_file(file, error);
  }
}

Flags stored_flags(StoredOptions& options, std::string files_help, const Flags& own, int files) {
  const Flag results =
      Flag{"results", text_values(options.files, "FILE", files), std::move(files_help)}.required();
  return Flags{results, filter_flag(options.filters)} + own + report_flags(options.reports);
}

}  // namespace vkdrift
