#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>
#include "cmd/results/row.hpp"

namespace vkdrift {

/// What a pass or a step left in a tensor.
struct StageTrace {
  std::string name;
  double low = HUGE_VAL;  ///< of the finite values
  double high = -HUGE_VAL;
  std::size_t infinities = 0;
  std::size_t nans = 0;
  /// The largest absolute errors: against the right result for what it was given, and between that
  /// and the right result for right inputs.
  std::optional<double> added;
  std::optional<double> inherited;
  bool is_beyond_bound = false;  ///< known only for a step
};

struct Explanation {
  Row row;
  std::vector<StageTrace> passes;
  std::vector<StageTrace> steps;
  std::vector<std::string> findings;  ///< as sentences, in the order of the run
  std::vector<std::string> passing;   ///< the variants that pass in the row's place
  std::size_t failing = 0;            ///< how many fail there
  std::vector<std::string> errors;    ///< those that could not be judged there, and why
};

}  // namespace vkdrift
