#pragma once

#include <string>
#include "cmd/report/console.hpp"
#include "cmd/results/explanation.hpp"

namespace vkdrift {

std::string render_explanation(const Explanation& explanation, const Palette& palette);

}  // namespace vkdrift
