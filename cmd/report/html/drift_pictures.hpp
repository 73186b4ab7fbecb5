#pragma once

#include <string>
#include "cmd/results/row.hpp"

namespace vkdrift {

/// The ULP histogram at the size of a word, for a table's cell.
std::string small_histogram(const Drift& drift);
/// With its bins and shares written out.
std::string histogram_plot(const Drift& drift);
std::string wrong_map_plot(const WrongMap& map);

}  // namespace vkdrift
