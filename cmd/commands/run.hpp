#pragma once

#include <string>
#include <vector>

#include "cmd/engine/trial.hpp"
#include "cmd/outcome.hpp"

namespace vkdrift {

struct RunOptions {
  std::string program;  ///< as it was invoked
  std::vector<std::string> configs;
  Selection selection;
  std::string device;
  bool no_timing = false;
  bool validation_layers = false;
  std::vector<std::string> known_failure_files;
  std::string json_file;
  std::string outputs_folder;
};

ExitCode run_command(const RunOptions& options);

}  // namespace vkdrift
