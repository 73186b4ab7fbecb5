#pragma once

#include <vector>
#include "cmd/results/row.hpp"

namespace vkdrift {

/// The outcome of tuning one case on one back end, in one precision.
struct Tuning {
  std::size_t candidates = 0;
  double seconds = 0;
  std::vector<Row> tried;      ///< each with a quick estimate of its time, if it ran
  std::vector<Row> finalists;  ///< measured in full; those that pass come first, by speed

  [[nodiscard]] const Row* winner() const {
    return !finalists.empty() && finalists.front().status == Status::pass &&
                   !finalists.front().cannot_judge
               ? &finalists.front()
               : nullptr;
  }
};

}  // namespace vkdrift
