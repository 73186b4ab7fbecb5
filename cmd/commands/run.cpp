#include "cmd/commands/run.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <filesystem>
#include <iostream>
#include "cmd/commands/commands.hpp"
#include "cmd/commands/flags.hpp"
#include "cmd/commands/stored.hpp"
#include "cmd/engine/session.hpp"
#include "cmd/engine/workload.hpp"
#include "cmd/judge/verdict.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/text/plain_text.hpp"
#include "kernels/platform/signals.hpp"

namespace vkdrift {

namespace {

/// The places of the new rows whose change of time has this mark.
std::vector<std::size_t> places_in(const Comparison& comparison, bool TimeChange::* mark) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < comparison.rows.size(); ++i) {
    const std::optional<TimeChange>& time = comparison.rows[i].time;
    if (time && (*time).*mark) places.push_back(i);
  }
  return places;
}

class Run {
 public:
  /// Checks all that can be checked without a device.
  explicit Run(const RunOptions& options)
      : options_(options),
        cases_(load_cases(options)),
        trials_(expand_trials(cases_, options.selection)),
        own_(choose_shard()),
        progress_(own_.size()),
        results_(blank_results(options)) {
    for (const std::size_t place : own_) check_memory(trials_[place]);
    check_own_variants(trials_);
    if (!options.baseline_file.empty()) baseline_ = load_results(options.baseline_file).results;
    check_report_files(options.reports, files_read(options, cases_));
    worker_options_ = worker_options(options);
    if (options.shard)
      results_.origins[0].shard =
          Shard{options.shard->index, options.shard->count, suite_hash_of(trials_)};
  }

  ExitCode execute() {
    if (!options_.outputs_folder.empty() || options_.reports.any()) survive_closed_pipes();
    defer_interrupts();
    bool closed_cleanly = false;
    try {
      closed_cleanly = measure();
    } catch (const Interrupted&) {
      results_.origins[0].interrupted = true;
      print_finished(true);
    }

    Report report{.results = results_,
                  .rerun = [this](const Row& row) { return rerun_command(options_, row); }};
    print(render_ending(results_.rows, report.rerun, palette_));
    Comparison comparison;
    if (baseline_ && !results_.was_interrupted()) {
      comparison = compare_results(*baseline_, results_, options_.gate);
      report.comparison = &comparison;
      print(render_changes(report, comparison, palette_));
    }
    write_reports(results_.was_interrupted() ? announce_interruption() : options_.reports, report);
    obey_interrupt();
    if (!closed_cleanly) std::cerr << "vkdrift: the device did not close cleanly\n";
    return std::max(closed_cleanly ? exit_code_of(results_.rows) : ExitCode::environment,
                    comparison.fails() ? ExitCode::failed : ExitCode::ok);
  }

 private:
  [[nodiscard]] std::vector<std::size_t> choose_shard() const {
    const Shard shard = options_.shard.value_or(Shard{});
    if (shard.count > trials_.size())
      throw UsageError(
          fmt::format("--shard would leave a shard empty: there are only {} rows; use fewer shards",
                      trials_.size()));
    return shard_of(trials_, shard.index, shard.count);
  }

  /// Returns the files to write. Part of a run must not replace what may be a whole baseline.
  [[nodiscard]] ReportFiles announce_interruption() const {
    std::cerr << "vkdrift: interrupted after " << results_.rows.size() << " of " << own_.size()
              << " rows\n";
    ReportFiles files = options_.reports;
    std::error_code ignored;
    if (!results_.rows.empty() && std::filesystem::is_regular_file(files.json, ignored) &&
        !std::filesystem::is_empty(files.json, ignored)) {
      files.json += ".interrupted";
      std::cerr << plain_text(fmt::format("vkdrift: {} stays as it was; the finished rows go to {}",
                                          options_.reports.json, files.json))
                << '\n';
    }
    return files;
  }

  /// Returns whether the devices closed cleanly.
  bool measure() {
    const SessionOptions wanted{.is_timed = !options_.no_timing,
                                .runs = options_.repeat,
                                .timeout_seconds = options_.timeout_seconds,
                                .sampling = options_.sampling};
    Session session(
        trials_, own_, worker_options_, wanted, results_,
        [this](std::size_t done, std::string_view activity) { progress_.show(done, activity); });
    for (const std::string& trouble : session.measure_bandwidth()) {
      progress_.clear();
      std::cerr << "vkdrift: " << trouble << '\n';
    }
    print(render_devices(results_.devices(), palette_));
    if (baseline_) narrow_baseline(*baseline_, options_, trials_, own_, results_.devices());
    while (session.run_next_group()) print_finished(false);
    // Whoever only reads the table is better served by a flag than by a wait.
    if (baseline_ || options_.reports.any())
      print_again("Timed again, since the machine was busy:", session.wait_for_quiet_rounds());
    if (baseline_) confirm_suspects(session, *baseline_);
    return session.finish();
  }

  void confirm_suspects(Session& session, const Results& baseline) {
    for (std::size_t attempt = 1; attempt <= options_.retries; ++attempt) {
      const Comparison comparison = compare_results(baseline, results_, options_.gate);
      const auto suspects = places_in(comparison, &TimeChange::is_suspect);
      if (suspects.empty()) return;
      if (attempt == 1) session.use_noise_level_of_baseline(comparison);
      print(fmt::format("Measuring {} suspect{} again ({} of {}).\n", suspects.size(),
                        suspects.size() == 1 ? "" : "s", attempt, options_.retries));
      session.measure_afresh(suspects, attempt);
    }
    if (options_.retries > 0)
      session.wait_out_slow_period(places_in(compare_results(baseline, results_, options_.gate),
                                             &TimeChange::is_within_allowance));
  }

  /// The cases since the last call, and each sweep that they complete. Unless the run is over, a
  /// case waits for the rest of its rows.
  void print_finished(bool is_over) {
    const std::span<const Row> rows(results_.rows);
    for (const auto point : cases_of(rows.subspan(printed_), Grain::point)) {
      const std::size_t end = printed_ + point.size();
      const Case* source = trials_[own_[printed_]].source;
      const Case* next = end < own_.size() ? trials_[own_[end]].source : nullptr;
      if (next == source && !is_over) return;
      print(render_case(point, palette_));
      printed_ = end;
      if (next != nullptr && next->name == source->name && next->suite == source->suite) continue;
      print(render_sweep(rows.subspan(sweep_start_, end - sweep_start_), palette_));
      sweep_start_ = end;
    }
  }

  void print_again(const std::string& title, const std::vector<std::size_t>& places) const {
    if (places.empty()) return;
    print(title + "\n\n");
    for (const auto point : cases_of(results_.rows, Grain::point)) {
      const auto first = static_cast<std::size_t>(point.data() - results_.rows.data());
      const auto changed = std::lower_bound(places.begin(), places.end(), first);
      if (changed != places.end() && *changed < first + point.size())
        print(render_case(point, palette_));
    }
  }

  void print(const std::string& text) const {
    progress_.clear();
    std::cout << text << std::flush;
  }

  const RunOptions& options_;
  std::vector<Case> cases_;
  std::vector<Trial> trials_;
  std::vector<std::size_t> own_;  ///< the places of this shard's trials
  Palette palette_ = Palette::for_standard_output();
  Progress progress_;
  WorkerOptions worker_options_;
  Results results_;
  std::optional<Results> baseline_;
  std::size_t printed_ = 0;
  std::size_t sweep_start_ = 0;
};

}  // namespace

Flags run_flags(RunOptions& options) {
  const auto set_cache_size = [&](const std::string& mebibytes) {
    options.cache.size = whole_number_in(mebibytes, 1, 2048) << 20U;
  };
  const Flag configs = Flag{"configs", text_values(options.configs, "PATH"),
                            "Configs or folders of them (default: embedded suite)"}
                           .in_rerun(1);
  const Flags running{
      validation_flag(options),
      Flag{"--no-timing", switch_value(options.no_timing), "Only check the results"}.in_rerun(7),
      Flag{"--known-failures", text_values(options.known_failure_files, "FILE"),
           "A JSON list of rows that must fail"}
          .in_rerun(5)};
  const Flags timing{
      {"--time-budget", seconds_value(options.sampling.budget_seconds),
       "For sampling one row (default: 0.15)"},
      {"--time-interval", percent_value([&](double share) { options.sampling.target = share; }),
       "Stop once the interval is this tight (default: 0.5 on a GPU, 3 on a processor)"},
      Flag{"--cold-cache", switch_value(options.cache.cold), "Evict the caches before each sample"}
          .in_rerun(6),
      {"--cache-size",
       {"MIB", set_cache_size},
       "The last-level cache (default: the processor's, or 64 for a card)"}};
  const Flag baseline{"--baseline", path_value(options.baseline_file),
                      "Fail on a regression against these results"};
  const Flag retries{"--retries", whole_value(options.retries, 0, 100),
                     "How often suspects are measured again (default: 3)"};
  const Flag outputs{"--save-outputs", path_value(options.outputs_folder, "FOLDER"),
                     "Write each row's output as .npy"};
  return Flags{configs} + row_flags(options) + in_group("Running", running) +
         Flags{shard_flag(options)} + in_group("Timing", timing) +
         in_group("Gating", Flags{baseline} +
                                needing(baseline.name, gate_flags(options.gate) + Flags{retries})) +
         report_flags(options.reports) + in_group("Writing", {outputs});
}

Command run_command(const Invocation& invocation) {
  const auto options = std::make_shared<RunOptions>(RunOptions{invocation});
  return {"run", "Run every variant; report drift and timings", run_flags(*options),
          [options] { return Run(*options).execute(); }};
}

}  // namespace vkdrift
