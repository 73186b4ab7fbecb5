#pragma once

#include <optional>
#include <string>
#include "cmd/judge/time_change.hpp"
#include "cmd/results/comparison.hpp"
#include "cmd/results/row.hpp"

namespace vkdrift {

struct GateRules {
  /// The least change of time that counts, as a share. The default depends on the device.
  std::optional<double> time_threshold;
  double drift_threshold = 0.1;
  /// The chance of any false `slower` among all rows.
  double alpha = 0.01;
  bool allow_missing = false;

  /// For each of so many timed rows.
  [[nodiscard]] TimeStandard time_standard(bool is_processor, std::size_t rows) const {
    return {time_threshold.value_or(is_processor ? 0.1 : 0.02), alpha / static_cast<double>(rows),
            is_processor};
  }
};

/// Pairs rows by id, with the same device first, and judges drift, time and coverage.
Comparison compare_results(const Results& before, const Results& after, const GateRules& rules);

/// How a row's drift grew by more than `threshold`, in words; empty if it did not. The rows must
/// have had the same inputs.
std::string drift_growth(const Row& before, const Row& after, double threshold);

/// False only where their records show a difference.
bool have_same_inputs(const Row& before, const Row& after);

}  // namespace vkdrift
