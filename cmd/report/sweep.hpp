#pragma once

#include <span>
#include <string>
#include "cmd/report/console.hpp"
#include "cmd/results/row.hpp"

namespace vkdrift {

/// Which passing variant is fastest over which points of one swept case. Empty unless there are
/// several points and timings.
std::string render_sweep(std::span<const Row> rows, const Palette& palette);

}  // namespace vkdrift
