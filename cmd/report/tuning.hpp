#pragma once

#include <string>
#include "cmd/report/console.hpp"
#include "cmd/results/tuning.hpp"

namespace vkdrift {

/// What became of the candidates, and the finalists' speed beside their drift.
std::string render_tuning(const Tuning& tuning, const Palette& palette);

}  // namespace vkdrift
