#pragma once

#include <string>
#include <vector>

#include "cmd/engine/trial.hpp"
#include "cmd/outcome.hpp"

namespace vkdrift {

constexpr double default_timeout_seconds = 600;

struct RunOptions {
  std::string program;  ///< as it was invoked
  std::vector<std::string> configs;
  Selection selection;
  std::string device;
  bool no_timing = false;
  std::size_t repeat = 1;
  double timeout_seconds = default_timeout_seconds;
  bool validation_layers = false;
  std::vector<std::string> known_failure_files;
  std::string json_file;
  std::string outputs_folder;
};

ExitCode run_command(const RunOptions& options);

}  // namespace vkdrift
