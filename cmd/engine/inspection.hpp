#pragma once

#include "cmd/engine/workload.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

struct InspectionOptions {
  std::size_t runs = 1;
  /// Also run with large values for poison, for stray reads whose NaN a kernel drops.
  bool varies_poison = false;
  /// Run often enough to see how far the drift varies by itself.
  bool is_order_dependent = false;
};

struct Inspection {
  Tensor output;  ///< of the worst run
  Drift drift;    ///< likewise
  std::vector<std::string> faults;
  Repeats repeats;
};

/// Judges the outputs and checks the guards of an Execution that has run once since its reset.
Inspection inspect(Execution& execution, const Plan& plan, const Workload& workload,
                   const InspectionOptions& options);

}  // namespace vkdrift
