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
#include "cmd/report/summary.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/text/plain_text.hpp"
#include "kernels/platform/signals.hpp"

namespace vkdrift {

namespace {

std::vector<std::size_t> suspects_in(const Comparison& comparison) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < comparison.rows.size(); ++i) {
    if (comparison.rows[i].time.value_or(TimeChange()).is_suspect) places.push_back(i);
  }
  return places;
}

/// What CLI11 cannot say of flags.
void check_flags(const RunOptions& options) {
  if (!options.baseline_file.empty() && !options.old_configs.empty())
    throw UsageError("--baseline and --against each name what to compare with; remove one");
  if (options.no_timing && !options.reports.benchmark_json.empty())
    throw UsageError("--benchmark-json needs times, and --no-timing takes none; remove one");
  if (options.baseline_file.empty() && options.old_configs.empty() && !options.watch &&
      !options.gate_flag.empty())
    throw UsageError(options.gate_flag + " requires --baseline or --against");
}

class Run {
 public:
  /// Checks all that can be checked without a device.
  explicit Run(const RunOptions& options)
      : options_(options),
        cases_(load_cases(options)),
        trials_(trials_for(cases_, options)),
        own_(choose_shard()),
        progress_(own_.size()),
        results_(blank_results(options)) {
    for (const std::size_t place : own_) check_memory(trials_[place]);
    if (options.shard)
      results_.origins[0].shard =
          Shard{options.shard->index, options.shard->count, suite_hash_of(trials_)};
    if (!options.baseline_file.empty()) baseline_ = load_results(options.baseline_file).results;
    const std::size_t new_trials = trials_.size();
    if (!options.old_configs.empty()) add_old_trials();
    check_own_variants(trials_);
    if (baseline_) check_gate(options, *baseline_, std::span(trials_).first(new_trials));
    std::set<std::string> inputs = files_read(options, cases_);
    inputs.merge(files_read(options, old_cases_));
    check_report_files(options.reports, inputs);
    worker_options_ = worker_options(options);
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

    Report report = report_of(options_, results_);
    print(render_ending(report, palette_, has_tables_));
    Comparison comparison;
    if (baseline_ && !results_.was_interrupted()) {
      comparison = compare_results(*baseline_, results_, options_.gate);
      report.comparison = &comparison;
      print(render_changes(report, comparison, palette_));
    }
    write_reports(results_.was_interrupted() ? announce_interruption() : options_.reports, report);
    obey_interrupt();
    if (!comparison.why_void.empty()) std::cerr << "vkdrift: " << comparison.why_void << '\n';
    if (!closed_cleanly) std::cerr << "vkdrift: the device did not close cleanly\n";
    return std::max(closed_cleanly ? exit_code_of(results_.rows) : ExitCode::environment,
                    exit_code_of(comparison));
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

  /// They follow the new ones. Until they have run, the baseline has blank rows for them.
  void add_old_trials() {
    RunOptions old = options_;
    old.configs = options_.old_configs;
    old_cases_ = load_cases(old);
    const std::vector<Trial> all = expand_trials(old_cases_, old.selection);
    Results named{.rows =
                      transformed(all, [](const Trial& trial) { return blank_row(trial, ""); })};
    baseline_ = named;
    narrow_baseline(named, options_, trials_, own_, {});
    for (const Trial& trial : all) {
      if (old_.size() == named.rows.size() || trial.id != named.rows[old_.size()].id) continue;
      check_memory(trial);
      old_.push_back(trials_.size());
      trials_.push_back(trial);
    }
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
    Session session(
        trials_, own_, worker_options_, session_options(options_), results_,
        [this](std::size_t done, std::string_view activity) { progress_.show(done, activity); });
    for (const std::string& trouble : session.measure_bandwidth()) {
      progress_.clear();
      std::cerr << "vkdrift: " << trouble << '\n';
    }
    print(render_devices(results_.devices(), palette_));
    const bool is_paired = !options_.old_configs.empty();
    if (is_paired) {
      session.pair_with(old_, baseline_.emplace(), options_.gate, options_.retries);
    } else if (baseline_) {
      narrow_baseline(*baseline_, options_, trials_, own_, results_.devices());
    }

    while (session.run_next_group()) print_finished(false);
    if (is_paired) return session.finish();
    // Whoever only reads the table is better served by a flag than by a wait.
    if (baseline_ || options_.reports.any())
      print_again("Timed again, since the machine was busy:", session.wait_for_quiet_rounds());
    if (baseline_) confirm_suspects(session, *baseline_);
    return session.finish();
  }

  void confirm_suspects(Session& session, const Results& baseline) {
    for (std::size_t attempt = 1; attempt <= options_.retries; ++attempt) {
      const auto suspects = suspects_in(compare_results(baseline, results_, options_.gate));
      if (suspects.empty()) return;
      print(fmt::format("Measuring {} suspect{} again ({} of {}).\n", suspects.size(),
                        suspects.size() == 1 ? "" : "s", attempt, options_.retries));
      session.measure_afresh(suspects);
    }
  }

  /// The cases since the last call, and each sweep that they complete. Unless the run is over, a
  /// case waits for the rest of its rows.
  void print_finished(bool is_over) {
    if (!has_tables_) return;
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
    if (places.empty() || !has_tables_) return;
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
  std::vector<Case> old_cases_;
  std::vector<Trial> trials_;
  std::vector<std::size_t> own_;  ///< the places of this shard's trials
  std::vector<std::size_t> old_;  ///< those of the trials that --against brings
  bool has_tables_ = options_.verbose || !options_.configs.empty() || !is_long_run(own_.size());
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
      inspection_flag(options),
      Flag{"--no-timing", switch_value(options.no_timing), "Only check the results"}.in_rerun(7),
      Flag{"--known-failures", text_values(options.known_failure_files, "FILE"),
           "A JSON list of rows that must fail"}
          .in_rerun(5),
      Flag{"--watch", switch_value(options.watch),
           "Rerun the rows whose files are saved, until Ctrl-C"},
      Flag{"--verbose", switch_value(options.verbose), "Show every row of the embedded suite"}};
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
  const Flag against{"--against", text_values(options.old_configs, "PATH"),
                     "Fail on a regression against these configs, timed in turns with the new"};
  const Flag retries{"--retries", whole_value(options.retries, 0, 100),
                     "How often suspects are measured again (default: 3)"};
  Flags gating = gate_flags(options.gate) + Flags{retries};
  for (Flag& flag : gating) {
    flag.value.set = [&options, name = flag.name, set = flag.value.set](const std::string& text) {
      options.gate_flag = name;
      set(text);
    };
  }
  const Flag outputs{"--save-outputs", path_value(options.outputs_folder, "FOLDER"),
                     "Write each row's output as .npy"};
  return Flags{configs} + row_flags(options) + in_group("Running", running) +
         Flags{shard_flag(options)} + in_group("Timing", timing) +
         in_group("Gating", Flags{against, baseline} + gating) + report_flags(options.reports) +
         in_group("Writing", {outputs});
}

ExitCode run_rows(const RunOptions& options) {
  check_flags(options);
  return options.watch ? watch_rows(options) : Run(options).execute();
}

Command run_command(const Invocation& invocation) {
  const auto options = std::make_shared<RunOptions>(RunOptions{invocation});
  return {"run", "Run every variant; report drift and timings", run_flags(*options),
          [options] { return run_rows(*options); }};
}

}  // namespace vkdrift
