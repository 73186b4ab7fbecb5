#pragma once

#include <string>
#include <vector>

#include "cmd/outcome.hpp"

namespace vkdrift {

/// Describes the named ops, or all of them.
ExitCode list_command(const std::vector<std::string>& names);

}  // namespace vkdrift
