#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "cmd/results/results.hpp"

namespace vkdrift {

enum class Pace : std::uint8_t { same, faster, slower, inconclusive };
inline constexpr std::array<std::string_view, 4> pace_names{"same", "faster", "slower",
                                                            "inconclusive"};

constexpr std::string_view name_of(Pace pace) { return pace_names[static_cast<std::size_t>(pace)]; }

struct TimeChange {
  Pace pace = Pace::inconclusive;
  double ratio = 1;                  ///< new over old
  std::array<double, 2> interval{};  ///< of the ratio, with all corrections
  double machine = 1;                ///< the same ratio for the calibration workload
  bool is_suspect = false;           ///< slower, or perhaps so
};

enum class Presence : std::uint8_t { both, added, missing, newly_skipped };
inline constexpr std::array<std::string_view, 4> presence_names{"both", "new", "missing",
                                                                "newly_skipped"};

/// One row in a baseline and now.
struct RowChange {
  const Row* before = nullptr;  ///< from stored verdicts, only for a missing row
  const Row* after = nullptr;
  Presence presence = Presence::both;
  std::optional<TimeChange> time;  ///< absent where times are not gated
  std::string drift_growth;        ///< in words; empty unless it is a regression
  std::vector<std::string> notes;  ///< what else changed
  bool skips_drift = false;        ///< it ran, and the baseline has no drift to hold it to
  bool fails = false;
  OtherKeys other_keys;

  [[nodiscard]] const Row& row() const { return after != nullptr ? *after : *before; }
  [[nodiscard]] bool is(Pace pace) const { return time && time->pace == pace; }
};

/// It points into both Results.
struct Comparison {
  std::vector<RowChange> rows;       ///< the new rows in order, then the missing ones
  std::vector<std::string> caveats;  ///< what was not gated, and why
  std::string why_void;              ///< why it compared too little to pass; empty otherwise

  [[nodiscard]] bool fails() const {
    return !why_void.empty() ||
           std::ranges::any_of(rows, [](const RowChange& row) { return row.fails; });
  }
};

}  // namespace vkdrift
