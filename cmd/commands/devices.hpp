#pragma once

#include "cmd/outcome.hpp"

namespace vkdrift {

ExitCode devices_command();

}  // namespace vkdrift
