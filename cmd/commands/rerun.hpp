#pragma once

#include <string>

#include "cmd/commands/run.hpp"
#include "cmd/results/row.hpp"

namespace vkdrift {

/// A shell command that runs this row of a run and no other, and writes no files.
std::string rerun_command(const RunOptions& options, const Row& row);

}  // namespace vkdrift
