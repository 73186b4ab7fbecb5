#pragma once

#include <string>
#include "cmd/commands/run.hpp"

namespace vkdrift {

// The commands that look into wrong rows. A known failure counts as wrong for them.

struct DiagnoseOptions {
  RunOptions rows;  ///< with one config
  std::string output;
  double budget_seconds = 60;
};

ExitCode explain_command(const DiagnoseOptions& options);
ExitCode shrink_command(const DiagnoseOptions& options);
ExitCode repro_command(const DiagnoseOptions& options);

}  // namespace vkdrift
