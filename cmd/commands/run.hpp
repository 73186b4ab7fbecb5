#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>
#include "cmd/commands/report_files.hpp"
#include "cmd/engine/session.hpp"
#include "cmd/engine/trial.hpp"
#include "cmd/engine/worker.hpp"
#include "cmd/judge/regression.hpp"
#include "cmd/results/results.hpp"

namespace vkdrift {

constexpr double default_timeout_seconds = 600;

struct RunOptions {
  Invocation invocation;
  std::vector<std::string> configs;
  Selection selection;
  std::string device;
  bool no_timing = false;
  bool verbose = false;
  bool watch = false;
  bool interprets = false;  ///< in place of a device, as `inspect` does
  Inspection inspection = Inspection::sample;
  std::size_t repeat = 1;
  double timeout_seconds = default_timeout_seconds;
  bool validation_layers = false;
  std::vector<std::string> known_failure_files;
  std::optional<Shard> shard;
  SamplingRule sampling;
  CacheOptions cache;
  std::string baseline_file;
  std::vector<std::string> old_configs;
  GateRules gate;
  std::string gate_flag;  ///< one that was given, if any
  std::size_t retries = 3;
  ReportFiles reports;
  std::string outputs_folder;
};

Flags run_flags(RunOptions& options);
ExitCode run_rows(const RunOptions& options);
/// Runs them, and again those whose files are saved, until a signal ends the process.
ExitCode watch_rows(const RunOptions& options);

/// A shell command that runs this row of a run and no other, and writes no files.
std::string rerun_command(RunOptions options, const Row& row);

/// The same from stored results, which may have come from any flags.
std::string stored_rerun_command(const Invocation& invocation, const Results& results,
                                 const Row& row);

/// Leaves the rows that this run answers for: not those that its flags or its shard leave out, nor
/// those of a matrix's other devices. `own` are the places of the shard's trials.
void narrow_baseline(Results& baseline, const RunOptions& options, std::span<const Trial> trials,
                     std::span<const std::size_t> own, const std::vector<DeviceRecord>& devices);

/// Throws UsageError for a gate that could compare nothing. `old` has the ids of its rows.
void check_gate(const RunOptions& options, const Results& old, std::span<const Trial> trials);

// What the commands that run rows do first. Mistakes are UsageError.

std::vector<Case> load_cases(const RunOptions& options);

std::vector<Trial> trials_for(const std::vector<Case>& cases, const RunOptions& options);

/// What no output may overwrite.
std::set<std::string> files_read(const RunOptions& options, const std::vector<Case>& cases);

/// Creates the folder for outputs.
WorkerOptions worker_options(const RunOptions& options);

SessionOptions session_options(const RunOptions& options);

/// It points to both.
Report report_of(const RunOptions& options, const Results& results);

/// Without devices and rows.
Results blank_results(const RunOptions& options);

}  // namespace vkdrift
