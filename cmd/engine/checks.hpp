#pragma once

#include "cmd/engine/workload.hpp"
#include "cmd/results/row.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

struct CheckOptions {
  std::size_t runs = 1;
  /// Also run with large values for poison, for stray reads whose NaN a kernel drops.
  bool varies_poison = false;
  /// Run often enough to see how far the drift varies by itself.
  bool is_order_dependent = false;
};

struct Checked {
  std::vector<OutputRecord> outputs;  ///< each in its worst run
  std::vector<Tensor> values;         ///< likewise
  std::vector<Finding> findings;
  Repeats repeats;
};

/// Judges the outputs and checks the guards of an Execution that has run once since its reset.
Checked check_runs(Execution& execution, const Plan& plan, const Workload& workload,
                   const CheckOptions& options);

/// What the op's passes take, without packing and unpacking.
Costs costs_of(const Plan& plan, const Execution& execution);

}  // namespace vkdrift
