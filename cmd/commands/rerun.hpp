#pragma once

#include <string>

#include "cmd/commands/run.hpp"
#include "cmd/results/row.hpp"

namespace vkdrift {

/// A shell command that runs this row of a run and no other, and writes no files.
std::string rerun_command(const RunOptions& options, const Row& row);

/// The same from stored results, which may have come from any flags.
std::string stored_rerun_command(const std::string& program, const Results& results,
                                 const Row& row);

}  // namespace vkdrift
