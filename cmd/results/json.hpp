#pragma once

#include <string>

#include "cmd/results/row.hpp"

namespace vkdrift {

/// Format version 1, with one line per row so that stored results diff well.
std::string results_to_json(const Results& results);

/// Reads what results_to_json wrote, but for each row's `config`. Throws std::exception.
Results results_from_json(std::string_view text);

}  // namespace vkdrift
