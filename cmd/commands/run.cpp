#include "cmd/commands/run.hpp"

#include <csignal>
#include <iostream>
#include "cmd/commands/rerun.hpp"
#include "cmd/commands/setup.hpp"
#include "cmd/engine/interrupt.hpp"
#include "cmd/engine/own_variants.hpp"
#include "cmd/engine/supervisor.hpp"
#include "cmd/judge/verdict.hpp"
#include "cmd/report/sweep.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/results/atomic_file.hpp"
#include "cmd/results/json.hpp"

namespace vkdrift {

namespace {

class Run {
 public:
  /// Checks all that can be checked without a device.
  explicit Run(const RunOptions& options)
      : options_(options),
        cases_(load_cases(options)),
        trials_(expand_trials(cases_, options.selection)),
        progress_(trials_.size()),
        results_(blank_results(options)) {
    check_own_variants(trials_);
    worker_options_ = worker_options(options);
    check_output_file("--json", options.json_file, options, cases_);
  }

  ExitCode execute() {
    // A pager that quits must not take the files with it.
    if (worker_options_.outputs || !options_.json_file.empty()) std::signal(SIGPIPE, SIG_IGN);
    defer_interrupts();
    bool closed_cleanly = false;
    try {
      Supervisor supervisor(trials_, worker_options_);
      record_devices(supervisor);
      run_trials(supervisor);
      closed_cleanly = supervisor.finish();
    } catch (const Interrupted&) {
      results_.interrupted = true;
      print_case();
    }
    const auto rerun = [this](const Row& row) { return rerun_command(options_, row); };
    print(render_ending(results_.rows, rerun, palette_));
    write_results();
    if (results_.interrupted)
      std::cerr << "vkdrift: interrupted after " << results_.rows.size() << " of " << trials_.size()
                << " rows\n";
    obey_interrupt();
    if (!closed_cleanly) std::cerr << "vkdrift: the device did not close cleanly\n";
    return closed_cleanly ? exit_code_of(results_.rows) : ExitCode::environment;
  }

 private:
  void record_devices(Supervisor& supervisor) {
    results_.devices = supervisor.devices();
    for (std::size_t i = 0; i < results_.devices.size() && !options_.no_timing; ++i) {
      DeviceRecord& record = results_.devices[i];
      progress_.show(0, "copy bandwidth of " + record.name);
      try {
        record.copy_gb_per_s = supervisor.copy_bandwidth(i);
      } catch (const std::exception& error) {
        // Rows with smaller tensors may still run.
        progress_.clear();
        std::cerr << "vkdrift: no copy bandwidth for " << record.name << ": " << error.what()
                  << '\n';
      }
    }
    print(render_devices(results_.devices, palette_));
  }

  void run_trials(Supervisor& supervisor) {
    const Effort effort{.clock = options_.no_timing ? Effort::Clock::none : Effort::Clock::samples,
                        .runs = options_.repeat};
    std::size_t sweep_start = 0;
    for (std::size_t i = 0; i < trials_.size(); ++i) {
      progress_.show(i + 1, trials_[i].id);
      results_.rows.push_back(supervisor.evaluate(i, effort, options_.timeout_seconds));
      const Case& source = *trials_[i].source;
      const Case* next = i + 1 < trials_.size() ? trials_[i + 1].source : nullptr;
      if (next != &source) print_case();
      if (next != nullptr && next->name == source.name && next->suite == source.suite) continue;
      print(render_sweep(std::span(results_.rows).subspan(sweep_start), palette_));
      sweep_start = i + 1;
    }
  }

  /// The rows since the last call.
  void print_case() {
    if (printed_ < results_.rows.size())
      print(render_case(std::span(results_.rows).subspan(printed_), palette_));
    printed_ = results_.rows.size();
  }

  void write_results() const {
    if (options_.json_file.empty()) return;
    // An old file is worth more than one without a row.
    if (results_.rows.empty() && std::filesystem::is_regular_file(options_.json_file)) return;
    write_atomically(options_.json_file, {results_to_json(results_)});
  }

  void print(const std::string& text) const {
    progress_.clear();
    std::cout << text << std::flush;
  }

  const RunOptions& options_;
  std::vector<Case> cases_;
  std::vector<Trial> trials_;
  Palette palette_ = Palette::for_standard_output();
  Progress progress_;
  WorkerOptions worker_options_;
  Results results_;
  std::size_t printed_ = 0;
};

}  // namespace

ExitCode run_command(const RunOptions& options) { return Run(options).execute(); }

}  // namespace vkdrift
