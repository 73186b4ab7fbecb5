#pragma once

#include <string>
#include "cmd/outcome.hpp"

namespace vkdrift {

struct InitOptions {
  std::string op;
  std::string folder = ".";
};

/// Writes OP.json and OP.comp, unless one of them exists.
ExitCode init_command(const InitOptions& options);

}  // namespace vkdrift
