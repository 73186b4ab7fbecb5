#pragma once

#include "cmd/outcome.hpp"

namespace vkdrift {

/// Parses the arguments and runs the command that they name.
ExitCode run_command_line(int argc, const char* const* argv);

}  // namespace vkdrift
