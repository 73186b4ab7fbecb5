#pragma once

#include "cmd/commands/run.hpp"
#include "cmd/diagnose/harness.hpp"

// What explain, shrink and repro share. A known failure counts as wrong for them.

namespace vkdrift {

struct DiagnoseOptions {
  RunOptions rows;  ///< with one config
  std::string output;
  double budget_seconds = 60;
};

/// With the command's `own`.
Flags diagnose_flags(RunOptions& options, const Flags& own);

/// The chosen trials, evaluated as far as a command needs.
struct Suspects {
  explicit Suspects(const RunOptions& given);

  /// Opens the devices. Returns the places of the wrong rows among the first that hold `enough` of
  /// them, failures first.
  std::vector<std::size_t> find_wrong(std::size_t enough);
  /// The first row whose kernel ran.
  [[nodiscard]] std::size_t any_that_ran() const;
  /// The same where no row is wrong, unless one hung or crashed: that would be the one meant.
  [[nodiscard]] std::size_t any_that_passed() const;

  const RunOptions& options;
  std::vector<Case> cases;
  std::vector<Trial> trials;
  std::vector<Row> rows;
  std::unique_ptr<Harness> harness;
};

}  // namespace vkdrift
