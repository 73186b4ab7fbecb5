#pragma once

#include <set>
#include "cmd/commands/run.hpp"
#include "cmd/engine/worker.hpp"
#include "cmd/results/results.hpp"

namespace vkdrift {

// What the commands that run rows do first. Mistakes are UsageError.

/// It leaves no thread behind, so that a worker can be forked.
std::vector<Case> load_cases(const RunOptions& options);

/// What no output may overwrite.
std::set<std::string> files_read(const RunOptions& options, const std::vector<Case>& cases);

WorkerOptions worker_options(const RunOptions& options);

/// Without devices and rows.
Results blank_results(const RunOptions& options);

}  // namespace vkdrift
