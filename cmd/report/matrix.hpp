#pragma once

#include <string>
#include <vector>
#include "cmd/report/table.hpp"
#include "cmd/results/results.hpp"

namespace vkdrift {

/// A header, and then a line for each id that several devices of its back end ran or could have.
/// Empty unless there is such an id.
std::vector<std::vector<Cell>> device_matrix(const Results& results);

}  // namespace vkdrift
