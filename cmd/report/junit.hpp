#pragma once

#include <string>
#include "cmd/report/report.hpp"

namespace vkdrift {

/// A test case for each row, a missing one too, and a test suite for each suite and device.
std::string render_junit(const Report& report);

}  // namespace vkdrift
