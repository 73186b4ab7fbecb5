#include "cmd/commands/run.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>
#include <iostream>
#include "cmd/capture/config.hpp"
#include "cmd/config/loader.hpp"
#include "cmd/results/output_folder.hpp"
#include "cmd/version.hpp"
#include "kernels/cpu/backend.hpp"
#include "kernels/own/shader_files.hpp"

namespace vkdrift {

std::vector<Case> load_cases(const RunOptions& options) {
  ThreadPool pool;
  ConfigLoader loader(options.selection.seed, pool);
  if (options.configs.empty()) loader.add_embedded_suite();
  for (const std::string& path : options.configs) {
    if (capture::has_only_records(path))
      std::cerr << "vkdrift: " + capture::write_config(path).words(path) + '\n';
    loader.add_path(path);
  }
  for (const std::string& file : options.known_failure_files) loader.add_known_failures(file);
  std::vector<Case> cases = loader.finish();
  for (const std::string& note : loader.notes()) std::cerr << "vkdrift: note: " << note << '\n';
  return cases;
}

std::vector<Trial> trials_for(const std::vector<Case>& cases, const RunOptions& options) {
  std::vector<Trial> trials = expand_trials(cases, options.selection);
  if (options.interprets)
    std::erase_if(trials, [](const Trial& trial) { return trial.backend != BackendKind::vulkan; });
  if (trials.empty())
    throw UsageError("no Vulkan row is chosen, and only those have shaders to inspect");
  return trials;
}

std::set<std::string> files_read(const RunOptions& options, const std::vector<Case>& cases) {
  std::set<std::string> inputs(options.known_failure_files.begin(),
                               options.known_failure_files.end());
  for (const Case& source : cases) {
    inputs.insert(source.config);
    inputs.insert(source.shader_files.begin(), source.shader_files.end());
    for (const auto& input : source.inputs) inputs.insert(input.second.file());
    for (const auto& expected : source.expected) inputs.insert(expected.second.file());
    for (const auto& result : source.captured.value_or(Captured()).outputs)
      inputs.insert(result.second.file());
  }
  if (!cases.empty()) {
    for (const auto& file : cases[0].shaders->files()) inputs.insert(file);
  }
  inputs.insert({options.baseline_file, options.selection.profile_file});
  return inputs;
}

WorkerOptions worker_options(const RunOptions& options) {
  try {
    if (!options.outputs_folder.empty()) std::ignore = OutputFolder(options.outputs_folder, "");
  } catch (const std::system_error& error) {
    throw UsageError(error.what());
  }
  return {options.device,         options.validation_layers, options.cache,
          options.outputs_folder, options.reports.json,      options.interprets};
}

SessionOptions session_options(const RunOptions& options) {
  return {.is_timed = !options.no_timing,
          .runs = options.repeat,
          .timeout_seconds = options.timeout_seconds,
          .sampling = options.sampling,
          .inspection = options.inspection};
}

Report report_of(const RunOptions& options, const Results& results) {
  return {.results = results,
          .rerun = [&options](const Row& row) { return rerun_command(options, row); },
          .program = options.invocation.program};
}

Results blank_results(const RunOptions& options) {
  const Origin origin{.tool_version = tool_version(),
                      .tool_commit = tool_commit(),
                      .built_with = {{"compiler", __VERSION__}, {"glslang", glslang_version()}},
                      .cpu = cpu_name(),
                      .threads = available_threads(),
                      .seed = options.selection.seed,
                      .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                      .arguments = options.invocation.arguments};
  return {.origins = {origin}};
}

}  // namespace vkdrift
