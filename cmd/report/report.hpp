#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>
#include "cmd/results/comparison.hpp"

namespace vkdrift {

using RerunCommand = std::function<std::string(const Row&)>;

/// All that a report is made from.
struct Report {
  const Results& results;
  RerunCommand rerun;
  const Comparison* comparison = nullptr;
  /// With several runs, all of them, oldest first.
  std::span<const ResultsFile> history;
  bool is_matrix = results.is_matrix();
  std::string program = "vkdrift";  ///< as the user calls it

  /// The id, with the device where the id alone is not enough.
  [[nodiscard]] std::string label_of(const Row& row, bool names_device = false) const {
    return is_matrix || names_device ? row.id + " on " + row.device : row.id;
  }

  /// Null without a comparison. `row` is one of `results`.
  [[nodiscard]] const RowChange* change_of(const Row& row) const {
    return comparison != nullptr ? &comparison->rows.at(&row - results.rows.data()) : nullptr;
  }
};

/// Runs of rows with one suite and case, or with one point of its sweep too.
enum class Grain : std::uint8_t { whole_sweep, point };

inline std::vector<std::span<const Row>> cases_of(std::span<const Row> rows, Grain grain) {
  std::vector<std::span<const Row>> cases;
  while (!rows.empty()) {
    const auto end = std::ranges::find_if(rows, [&](const Row& row) {
      return row.suite != rows[0].suite || row.case_name != rows[0].case_name ||
             (grain == Grain::point && row.sweep != rows[0].sweep);
    });
    cases.emplace_back(rows.begin(), end);
    rows = {end, rows.end()};
  }
  return cases;
}

}  // namespace vkdrift
