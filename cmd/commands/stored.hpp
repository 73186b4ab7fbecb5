#pragma once

#include <string>
#include <vector>
#include "cmd/commands/report_files.hpp"
#include "cmd/judge/regression.hpp"
#include "cmd/results/stored_comparison.hpp"

namespace vkdrift {

// What the commands that read stored results share. They need no device.

struct StoredOptions {
  Invocation invocation;
  std::vector<std::string> files;
  std::vector<std::string> filters;
  GateRules gate;
  ReportFiles reports;
};

/// Throws UsageError.
ResultsFile load_results(const std::string& file, StoredComparison* verdicts = nullptr);

/// Also checks the files to write. `verdicts` gets those of each file. A comparison reports only
/// the last.
std::vector<ResultsFile> load_all(const StoredOptions& options,
                                  std::vector<StoredComparison>& verdicts,
                                  bool is_comparison = false);

Report report_of(const Results& results, const StoredOptions& options);

/// With the command's `own`. It takes that many `files`, or any number.
Flags stored_flags(StoredOptions& options, std::string files_help, const Flags& own,
                   int files = -1);

}  // namespace vkdrift
