#include "cmd/judge/trade_off.hpp"

#include <algorithm>
#include <cmath>

namespace vkdrift {

double passing_time(const Row& row) {
  return row.status == Status::pass && !row.cannot_judge && row.time ? row.time->median_ns
                                                                     : HUGE_VAL;
}

std::vector<std::size_t> by_speed(const std::vector<Row>& rows) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (std::isfinite(passing_time(rows[i]))) order.push_back(i);
  }
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    return passing_time(rows[a]) < passing_time(rows[b]);
  });
  return order;
}

std::vector<std::size_t> trade_off_front(const std::vector<Row>& rows) {
  // Less than this is noise from the choice of data.
  constexpr double clear_gain = 0.8;
  std::vector<std::size_t> front;
  double least = HUGE_VAL;
  for (const std::size_t i : by_speed(rows)) {
    const double error = rows[i].drift.value_or(Drift{}).rms;
    if (error >= least * clear_gain) continue;
    front.push_back(i);
    least = error;
  }
  return front;
}

}  // namespace vkdrift
