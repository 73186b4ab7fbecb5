#pragma once

#include <filesystem>
#include <string>
#include <vector>
#include "cmd/diagnose/harness.hpp"

namespace vkdrift {

struct Shrunk {
  std::string config;
  Row row;
  std::vector<std::string> remarks;  ///< the thresholds, and what had to stay
  std::size_t tries = 0;
  std::string spent_limit;  ///< the flag that ended the search early, if one did
};

struct ShrinkOptions {
  std::filesystem::path target;  ///< where the config will lie
  double budget_seconds = 60;
  std::size_t runs = 1;
};

/// Reduces steps, shapes and values for as long as the wrong `row` stays wrong in the same way.
Shrunk shrink(const Trial& trial, const Row& row, const ShrinkOptions& options, Harness& harness);

}  // namespace vkdrift
