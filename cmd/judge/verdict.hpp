#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "cmd/outcome.hpp"
#include "cmd/results/comparison.hpp"
#include "cmd/results/row.hpp"

namespace vkdrift {

/// Rows that must fail. An empty field matches every row.
struct KnownFailure {
  std::string variant;
  std::string backend;
  std::string precision;
  std::string id_glob;
  std::string device_glob;
  std::string driver_glob;
  std::string why;
  bool flaky = false;
  std::vector<std::string>
      kinds;  ///< of `failure_kinds`; empty for all, or for drift beside `max_ulp`
  std::optional<double> max_ulp;

  /// `all` are the row's findings.
  [[nodiscard]] bool covers(const Finding& finding, std::span<const Finding> all) const;

  [[nodiscard]] bool matches(const Row& row, const std::string& driver) const;
};

/// Whether one of the globs matches, or there is none.
bool passes_filters(std::span<const std::string> globs, const std::string& id);

struct Verdict {
  Status status;
  std::string reason;
};

/// One for each kind of mismatch in an output.
std::vector<Finding> findings_of(const Drift& drift, const std::string& output);

/// From what a file of results keeps.
std::set<std::string_view> failure_kinds_of(const Row& row, bool with_inspection = true);

/// `known` are the entries that match the row.
Verdict verdict_of(std::span<const Finding> findings, std::span<const KnownFailure> known);

ExitCode exit_code_of(const std::vector<Row>& rows);
ExitCode exit_code_of(const Comparison& comparison);

}  // namespace vkdrift
