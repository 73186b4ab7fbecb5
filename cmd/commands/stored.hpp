#pragma once

#include <string>
#include <vector>
#include "cmd/commands/report_files.hpp"
#include "cmd/judge/regression.hpp"
#include "cmd/outcome.hpp"
#include "cmd/results/stored_comparison.hpp"

namespace vkdrift {

// The commands that read stored results, and need no device.

struct StoredOptions {
  std::string program;  ///< as it was invoked
  std::vector<std::string> files;
  std::vector<std::string> filters;
  GateRules gate;
  ReportFiles reports;
};

/// Throws UsageError.
ResultsFile load_results(const std::string& file, StoredComparison* verdicts = nullptr);

/// `files` are the old and the new results.
ExitCode compare_command(const StoredOptions& options);
ExitCode report_command(const StoredOptions& options);
ExitCode merge_command(const StoredOptions& options);

}  // namespace vkdrift
