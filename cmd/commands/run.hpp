#pragma once

#include <optional>
#include <string>
#include <vector>
#include "cmd/commands/report_files.hpp"
#include "cmd/engine/interleaver.hpp"
#include "cmd/engine/trial.hpp"
#include "cmd/judge/regression.hpp"

namespace vkdrift {

constexpr double default_timeout_seconds = 600;

struct RunOptions {
  Invocation invocation;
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

Flags run_flags(RunOptions& options);

/// A shell command that runs this row of a run and no other, and writes no files.
std::string rerun_command(RunOptions options, const Row& row);

/// The same from stored results, which may have come from any flags.
std::string stored_rerun_command(const Invocation& invocation, const Results& results,
                                 const Row& row);

}  // namespace vkdrift
