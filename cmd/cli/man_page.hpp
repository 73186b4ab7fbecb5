#pragma once

#include <string>

#include "cmd/cli/interface.hpp"

namespace vkdrift {

/// vkdrift(1), in roff.
std::string man_page(const Interface& interface);

}  // namespace vkdrift
