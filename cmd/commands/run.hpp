#pragma once

#include <string>
#include <vector>

#include <optional>
#include "cmd/commands/report_files.hpp"
#include "cmd/engine/trial.hpp"
#include "cmd/engine/turns.hpp"
#include "cmd/judge/regression.hpp"
#include "cmd/outcome.hpp"

namespace vkdrift {

constexpr double default_timeout_seconds = 600;

struct RunOptions {
  std::string program;  ///< as it was invoked
  std::vector<std::string> arguments;
  std::vector<std::string> configs;
  Selection selection;
  std::string device;
  bool no_timing = false;
  std::size_t repeat = 1;
  double timeout_seconds = default_timeout_seconds;
  bool validation_layers = false;
  std::vector<std::string> known_failure_files;
  std::optional<Shard> shard;
  SamplingRule sampling;
  CacheOptions cache;
  std::string baseline_file;
  GateRules gate;
  std::size_t retries = 3;
  ReportFiles reports;
  std::string outputs_folder;
};

ExitCode run_command(const RunOptions& options);

}  // namespace vkdrift
