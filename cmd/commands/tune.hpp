#pragma once

#include "cmd/commands/run.hpp"

namespace vkdrift {

struct TuneOptions {
  RunOptions rows;  ///< with one config
  double budget_seconds = 30;
  std::string output_file;
};

/// Fails if some case has no passing candidate.
ExitCode tune_command(const TuneOptions& options);

}  // namespace vkdrift
