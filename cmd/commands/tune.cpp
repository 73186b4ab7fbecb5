#include "cmd/diagnose/tune.hpp"
#include <iostream>
#include "cmd/commands/commands.hpp"
#include "cmd/commands/flags.hpp"
#include "cmd/commands/run.hpp"
#include "cmd/config/tuned_config.hpp"
#include "cmd/engine/supervisor.hpp"
#include "cmd/engine/trial.hpp"
#include "cmd/engine/workload.hpp"
#include "cmd/judge/verdict.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/results/json.hpp"
#include "kernels/platform/files.hpp"
#include "kernels/platform/signals.hpp"

namespace vkdrift {

namespace {

struct TuneOptions {
  RunOptions rows;  ///< with one config
  double budget_seconds = 30;
  std::string output_file;
};

class TuneCommand {
 public:
  /// Checks all that can be checked without a device.
  explicit TuneCommand(const TuneOptions& options)
      : options_(options),
        cases_(load_cases(options.rows)),
        trials_(candidates_of(cases_, options.rows.selection)),
        results_(blank_results(options.rows)) {
    for (const Trial& trial : trials_) check_memory(trial);
    check_own_variants(trials_);
    check_output_file("--json", options.rows.reports.json, files_read(options.rows, cases_));
    check_output_file("--output", options.output_file, files_read(options.rows, cases_));
    if (options.output_file.empty()) return;
    if (cases_.front().document != cases_.back().document)
      throw UsageError("--output writes one config from one; name a file, not a folder");
    config_.emplace(cases_.front(), options.output_file);
  }

  /// Fails if some case has no passing candidate.
  ExitCode execute() {
    if (config_ || options_.rows.reports.any()) survive_closed_pipes();
    defer_interrupts();
    try {
      Supervisor supervisor(trials_, worker_options(options_.rows));
      results_.origins[0].devices = supervisor.devices();
      std::cout << render_devices(supervisor.devices(), palette_);
      const std::vector<CandidateSet> sets = candidate_sets_of(trials_);
      for (std::size_t i = 0; i < sets.size(); ++i) {
        // Time that one set leaves goes to the rest.
        const double left = options_.budget_seconds - (wall_seconds() - start_);
        tune_set(supervisor, sets[i], left / static_cast<double>(sets.size() - i));
      }
      if (!supervisor.finish()) exit_code_ = ExitCode::environment;
    } catch (const Interrupted&) {
      results_.origins[0].interrupted = true;
    }
    write_files();
    std::cout.flush();
    obey_interrupt();
    return exit_code_;
  }

 private:
  void tune_set(Supervisor& supervisor, CandidateSet set, double budget_seconds) {
    const Progress progress(set.end - set.begin);
    std::size_t screened = 0;
    const auto evaluate = [&](std::size_t trial, Effort effort, double timeout_seconds) {
      effort.inspection = options_.rows.inspection;
      if (effort.clock == Effort::Clock::glance) ++screened;
      progress.show(screened, trials_[trial].id);
      return supervisor.evaluate(trials_[trial], effort, timeout_seconds);
    };
    const Tuning tuning =
        tune(trials_, set, supervisor.devices(),
             {budget_seconds, options_.rows.timeout_seconds, options_.rows.repeat}, evaluate);
    progress.clear();
    std::cout << render_tuning(tuning, palette_) << std::flush;
    append(results_.rows, tuning.finalists);
    if (const Row* winner = tuning.winner()) {
      winners_.push_back(*winner);
    } else {
      exit_code_ = std::max({exit_code_, ExitCode::failed, exit_code_of(tuning.tried)});
    }
  }

  void write_files() const {
    if (!options_.rows.reports.json.empty() && !results_.rows.empty())
      write_atomically(options_.rows.reports.json, {results_to_json(results_)});
    if (winners_.empty()) return;
    if (config_) write_atomically(options_.output_file, {config_->text(winners_)});
    std::cout << (config_ ? "wrote " + options_.output_file
                          : "--output FILE writes the winners as a config")
              << '\n';
  }

  const TuneOptions& options_;
  double start_ = wall_seconds();
  std::vector<Case> cases_;
  std::vector<Trial> trials_;
  std::optional<TunedConfig> config_;
  Palette palette_ = Palette::for_standard_output();
  Results results_;
  std::vector<Row> winners_;
  ExitCode exit_code_ = ExitCode::ok;
};

}  // namespace

Command tune_command(const Invocation& invocation) {
  const auto options = std::make_shared<TuneOptions>(TuneOptions{{invocation}});
  RunOptions& rows = options->rows;
  const Flags flags =
      Flags{config_flag(rows, "A config; its sweeps are the candidates")} + row_flags(rows) +
      in_group("Running", {validation_flag(rows),
                           inspection_flag(rows),
                           {"--budget", seconds_value(options->budget_seconds),
                            "The time for all cases (default: 30)"}}) +
      in_group("Writing",
               {{"--json", path_value(rows.reports.json), "Write the finalists' results"},
                {"--output", path_value(options->output_file), "Write the winners as a config"}});
  return {"tune", "Search parameters for the fastest variant that passes", flags,
          [options] { return TuneCommand(*options).execute(); }};
}

}  // namespace vkdrift
