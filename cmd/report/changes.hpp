#pragma once

#include <string>
#include "cmd/report/console.hpp"
#include "cmd/report/report.hpp"

namespace vkdrift {

/// For the terminal: the rows that changed, what was not gated, and the counts.
std::string render_changes(const Report& report, const Comparison& comparison,
                           const Palette& palette);

}  // namespace vkdrift
