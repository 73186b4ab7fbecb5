#include <fmt/format.h>
#include <iostream>

#include "cmd/commands/run.hpp"
#include "cmd/config/loader.hpp"
#include "cmd/engine/workload.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/text/plain_text.hpp"
#include "kernels/own/shader_files.hpp"
#include "kernels/platform/file_watch.hpp"
#include "kernels/platform/signals.hpp"

namespace vkdrift {
namespace {

using Paths = FileWatch::Paths;

void check_watchable(const RunOptions& options) {
  if (options.configs.empty())
    throw UsageError("--watch needs a config; `vkdrift init FILE.comp` writes one");
  if (!options.baseline_file.empty() || !options.old_configs.empty())
    throw UsageError("--watch compares with the last save; remove --baseline and --against");
  if (options.shard || !options.outputs_folder.empty())
    throw UsageError("--watch reruns single rows; remove --shard and --save-outputs");
  for (const std::string& path : options.configs) {
    if (std::error_code error; !std::filesystem::exists(path, error))
      throw UsageError(path + ": there is no such file to watch; check the path");
  }
}

class Watch {
 public:
  explicit Watch(const RunOptions& options) : options_(options) {
    shared_files_.insert(options.known_failure_files.begin(), options.known_failure_files.end());
    files_.add(shared_files_);
  }

  /// Ends only by throwing, as Interrupted does.
  [[noreturn]] void loop() {
    for (;;) {
      watch_configs();
      if (rerun()) std::cout << "\nWatching for saves. Ctrl-C stops.\n" << std::flush;
      if (!std::cout) throw std::runtime_error("standard output is closed, so the watch ends");
      saved_.merge(files_.wait());
    }
  }

 private:
  /// A folder changes when a config is added to it.
  void watch_configs() {
    for (const std::string& path : options_.configs) {
      std::error_code error;
      files_.add({path});
      for (const auto& file : configs_in(path, error)) files_.add({file});
    }
  }

  /// Returns whether it printed anything. After a mistake, what was saved stays due.
  bool rerun() {
    std::vector<Case> cases;
    bool has_printed = true;
    try {
      cases = load_cases(options_);
      has_printed = run_due(cases, trials_for(cases, options_));
      saved_.clear();
      mistake_.clear();
    } catch (const UsageError& error) {
      has_printed = std::exchange(mistake_, error.what()) != error.what();
      if (has_printed) std::cerr << "\nvkdrift: " << plain_lines(mistake_) << '\n';
    }
    if (!cases.empty()) files_.add(cases[0].shaders->files());
    return has_printed;
  }

  bool run_due(const std::vector<Case>& cases, const std::vector<Trial>& trials) {
    check_own_variants(trials);
    check_report_files(options_.reports, files_read(options_, cases));
    std::vector<std::size_t> due;
    std::set<std::string> causes;
    for (std::size_t place = 0; place < trials.size(); ++place) {
      Paths own = files_of(trials[place]);
      files_.add(own);
      own.insert(shared_files_.begin(), shared_files_.end());
      std::erase_if(own, [&](const auto& file) { return !saved_.contains(file); });
      if (own.empty() && latest_.contains(trials[place].id)) continue;
      check_memory(trials[place]);
      due.push_back(place);
      for (const auto& file : own) causes.insert(file.lexically_normal().string());
    }
    if (due.empty()) return !mistake_.empty();

    Results now = measure(trials, due);
    print(now, causes);
    for (Row& row : now.rows) latest_[row.id] = std::move(row);
    now.rows = transformed(trials, [&](const Trial& trial) { return latest_.at(trial.id); });
    write_reports(options_.reports, report_of(options_, now));
    return true;
  }

  /// Without the copy bandwidth, which takes longer than most rows.
  [[nodiscard]] Results measure(const std::vector<Trial>& trials,
                                const std::vector<std::size_t>& due) const {
    Results results = blank_results(options_);
    const Progress progress(due.size());
    Session session(trials, due, worker_options(options_), session_options(options_), results,
                    [&](std::size_t done, std::string_view row) { progress.show(done, row); });
    while (session.run_next_group()) {
    }
    if (!session.finish()) std::cerr << "vkdrift: the device did not close cleanly\n";
    return results;
  }

  void print(const Results& now, const std::set<std::string>& causes) const {
    const Palette palette = Palette::for_standard_output();
    const Report report = report_of(options_, now);
    if (latest_.empty()) {
      std::cout << render_stored(report, palette);
      return;
    }
    Results before{.origins = now.origins};
    for (const Row& row : now.rows) {
      if (latest_.contains(row.id)) before.rows.push_back(latest_.at(row.id));
    }
    const std::string title =
        causes.empty() ? "New rows" : fmt::format("Saved {}", fmt::join(causes, ", "));
    std::cout << '\n'
              << palette.paint(plain_text(title), Tone::strong) << '\n'
              << render_against_last_save(compare_results(before, now, options_.gate), palette)
              << render_warnings(now.rows, palette) << '\n'
              << render_ending(report, palette);
  }

  const RunOptions& options_;
  FileWatch files_;
  Paths shared_files_;  ///< every row depends on them
  Paths saved_;         ///< since rows last ran
  std::map<std::string, Row> latest_;
  std::string mistake_;
};

}  // namespace

ExitCode watch_rows(const RunOptions& options) {
  check_watchable(options);
  check_report_files(options.reports, {options.configs.begin(), options.configs.end()});
  defer_interrupts();
  try {
    Watch(options).loop();
  } catch (const Interrupted&) {
    obey_interrupt();
  }
  return ExitCode::ok;
}

}  // namespace vkdrift
