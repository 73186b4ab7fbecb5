#pragma once

#include <set>
#include "cmd/commands/run.hpp"
#include "cmd/engine/worker.hpp"
#include "cmd/results/results.hpp"

namespace vkdrift {

// What the commands that run rows do first. Mistakes are UsageError.

std::vector<Case> load_cases(const RunOptions& options);

/// What no output may overwrite.
std::set<std::string> files_read(const RunOptions& options, const std::vector<Case>& cases);

/// Creates the folder for outputs.
WorkerOptions worker_options(const RunOptions& options);

/// Without devices and rows.
Results blank_results(const RunOptions& options);

}  // namespace vkdrift
