#pragma once

#include <vector>
#include "cmd/results/row.hpp"

namespace vkdrift {

/// Infinity for a row that does not pass or has no time.
double passing_time(const Row& row);

/// The positions of the passing rows, fastest first.
std::vector<std::size_t> by_speed(const std::vector<Row>& rows);

/// The fastest passing row, and then each slower one whose RMS error is clearly the least so far.
std::vector<std::size_t> trade_off_front(const std::vector<Row>& rows);

}  // namespace vkdrift
