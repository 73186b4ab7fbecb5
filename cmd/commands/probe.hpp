#pragma once

#include <string>
#include <vector>
#include "cmd/commands/run.hpp"

namespace vkdrift {

struct ProbeOptions {
  std::vector<std::string> profiles;  ///< one to show, or two to compare, in place of probing
  std::string device;
  Selection selection;  ///< for its emulation
  double timeout_seconds = default_timeout_seconds;
  std::string json_file;
};

ExitCode probe_command(const ProbeOptions& options);

/// Has a selection imitate a profile, and says on standard error how far that goes.
void select_profile(const std::string& file, Selection& selection);

}  // namespace vkdrift
