#pragma once

#include "cmd/commands/run.hpp"
#include "cmd/engine/worker.hpp"

namespace vkdrift {

// What the commands that run rows do first. Mistakes are UsageError.

/// It leaves no thread behind, so that a worker can be forked.
std::vector<Case> load_cases(const RunOptions& options);

/// An empty `file` is fine. Any other must be writable, and not one that the cases come from.
void check_output_file(std::string_view flag, const std::string& file, const RunOptions& options,
                       const std::vector<Case>& cases);

WorkerOptions worker_options(const RunOptions& options);

/// Without devices and rows.
Results blank_results(const RunOptions& options);

}  // namespace vkdrift
