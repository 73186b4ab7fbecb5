#pragma once

#include <string>
#include <vector>
#include "cmd/results/results.hpp"

namespace vkdrift {

struct Merger {
  Results results;
  std::vector<std::string> conflicts;  ///< what was given twice, and shards that are not all timed
  std::vector<std::string> gaps;       ///< shards that are missing or unfinished
  /// Rows of a device that ran beside several others, as the CPU does. The worst of each is kept.
  std::size_t shared_rows = 0;
};

/// Joins shards and devices. Rows are ordered by case, in the order in which cases first appear.
Merger merge_results(std::vector<ResultsFile> files);

std::size_t count_absent_shards(const Results& results);

/// The rows of each case side by side, in the order in which cases first appear.
void group_by_case(std::vector<Row>& rows);

}  // namespace vkdrift
