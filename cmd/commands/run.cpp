#include "cmd/commands/run.hpp"

#include <csignal>
#include <iostream>
#include <optional>
#include <set>
#include <span>
#include <system_error>
#include <utility>

#include "cmd/commands/rerun.hpp"
#include "cmd/config/loader.hpp"
#include "cmd/engine/backends.hpp"
#include "cmd/engine/bandwidth.hpp"
#include "cmd/engine/evaluator.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/results/atomic_file.hpp"
#include "cmd/results/json.hpp"
#include "cmd/results/output_folder.hpp"
#include "cmd/version.hpp"
#include "kernels/cpu/backend.hpp"

namespace vkdrift {
namespace {

std::vector<Case> load_cases(const RunOptions& options, ThreadPool& pool) {
  ConfigLoader loader(options.selection.seed, pool);
  if (options.configs.empty()) loader.add_embedded_suite();
  for (const std::string& path : options.configs) loader.add_path(path);
  for (const std::string& file : options.known_failure_files) loader.add_known_failures(file);
  return loader.finish();
}

void refuse_overwriting_inputs(const RunOptions& options, const std::vector<Case>& cases) {
  std::set<std::string> inputs(options.known_failure_files.begin(),
                               options.known_failure_files.end());
  for (const Case& source : cases) {
    inputs.insert(source.config);
    for (const auto& input : source.inputs) inputs.insert(input.second.file());
    if (source.expected) inputs.insert(source.expected->file());
  }
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (std::filesystem::equivalent(input, options.json_file, absent)) {
      throw UsageError("--json would overwrite " + input +
                       ", which this run reads; name another file");
    }
  }
}

class Run {
 public:
  /// Checks all that can be checked without a device.
  explicit Run(const RunOptions& options)
      : options_(options),
        cases_(load_cases(options, pool_)),
        trials_(expand_trials(cases_, options.selection)),
        progress_(trials_.size()),
        results_{.tool_version = tool_version(),
                 .tool_commit = tool_commit(),
                 .cpu = cpu_name(),
                 .threads = pool_.size(),
                 .seed = options.selection.seed} {
    refuse_overwriting_inputs(options, cases_);
    try {
      if (!options.outputs_folder.empty())
        outputs_.emplace(options.outputs_folder, options.json_file);
      if (!options.json_file.empty()) check_writable(options.json_file);
    } catch (const std::system_error& error) {
      throw UsageError(error.what());
    }
  }

  ExitCode execute() {
    // A pager that quits must not take the files with it.
    if (outputs_ || !options_.json_file.empty()) std::signal(SIGPIPE, SIG_IGN);
    {
      const Backends backends = open_backends(trials_, vulkan_options(), pool_);
      record_devices(backends);
      run_trials(backends);
    }
    const auto rerun = [this](const Row& row) { return rerun_command(options_, row); };
    print(render_ending(results_.rows, rerun, palette_));
    if (!options_.json_file.empty()) {
      write_atomically(options_.json_file, {results_to_json(results_)});
    }
    // Leaks are reported only as the device closes, after the last row.
    return validation_messages_.empty() ? exit_code_of(results_.rows) : ExitCode::environment;
  }

 private:
  VulkanOptions vulkan_options() {
    VulkanOptions vulkan{.device = options_.device};
    if (options_.validation_layers) {
      vulkan.on_validation_message = [this](const std::string& message) {
        progress_.clear();
        std::cerr << "vkdrift: " << validation_messages_.emplace_back(message) << '\n';
      };
    }
    return vulkan;
  }

  void record_devices(const Backends& backends) {
    for (const auto& entry : backends) {
      DeviceRecord& record = results_.devices.emplace_back(record_of(*entry.second));
      if (options_.no_timing) continue;
      progress_.show(0, "copy bandwidth of " + record.name);
      try {
        record.copy_gb_per_s = measure_copy_bandwidth(*entry.second, timer_, pool_);
      } catch (const std::exception& error) {
        // Rows with smaller tensors may still run.
        progress_.clear();
        std::cerr << "vkdrift: no copy bandwidth for " << record.name << ": " << error.what()
                  << '\n';
      }
    }
    print(render_devices(results_.devices, palette_));
  }

  void run_trials(const Backends& backends) {
    Evaluator evaluator(pool_, options_.no_timing ? nullptr : &timer_);
    std::size_t case_start = 0;
    for (std::size_t i = 0; i < trials_.size(); ++i) {
      const Trial& trial = trials_[i];
      progress_.show(i + 1, trial.id);
      const std::size_t messages_before = validation_messages_.size();
      Evaluation evaluation = evaluator.evaluate(trial, *backends.at(trial.backend));
      if (validation_messages_.size() > messages_before) {
        evaluation.row.status = Status::error;
        evaluation.row.reason = validation_messages_[messages_before];
      }
      save_output(i + 1, evaluation);
      results_.rows.push_back(std::move(evaluation.row));

      if (i + 1 == trials_.size() || trials_[i + 1].source != trial.source) {
        print(render_case(std::span(results_.rows).subspan(case_start), palette_));
        case_start = i + 1;
      }
    }
  }

  void save_output(std::size_t row_number, Evaluation& evaluation) const {
    if (!outputs_ || !evaluation.output) return;
    try {
      evaluation.row.output_file = outputs_->save(row_number, *evaluation.output);
    } catch (const std::system_error& error) {
      evaluation.row.status = Status::error;
      evaluation.row.reason = error.what();
    }
  }

  void print(const std::string& text) const {
    progress_.clear();
    std::cout << text << std::flush;
  }

  const RunOptions& options_;
  ThreadPool pool_;
  std::vector<Case> cases_;
  std::vector<Trial> trials_;
  Palette palette_ = Palette::for_standard_output();
  Progress progress_;
  Timer timer_;
  std::optional<OutputFolder> outputs_;
  std::vector<std::string> validation_messages_;
  Results results_;
};

}  // namespace

ExitCode run_command(const RunOptions& options) { return Run(options).execute(); }

}  // namespace vkdrift
