#pragma once

#include <functional>
#include <optional>

#include "cmd/results/finding.hpp"
#include "cmd/results/row.hpp"
#include "kernels/ops/chain/steps.hpp"
#include "kernels/plan/execution.hpp"

namespace vkdrift {

/// Judges the steps of a chain as it runs, each from the inputs that it really got. An error that
/// is small beside all that earlier steps may have added still shows so.
class StepJudge {
 public:
  /// `request` is the chain's. All must outlive it.
  StepJudge(const Steps& steps, const ReferenceRequest& request, Execution& execution);

  struct Judged {
    const Step& step;
    Tensor values;
    std::vector<double> right;  ///< for the inputs that it got
    Drift drift;
  };
  /// The next step, if it has ended once so many passes have run.
  std::optional<Judged> next(std::size_t passes_done);

 private:
  const Steps& steps_;
  ReferenceRequest request_;
  Execution& execution_;
  NamedTensors live_;
  std::size_t done_ = 0;
};

/// Runs a Plan with checkpoints again, and gives the first step that is wrong.
std::optional<Finding> first_wrong_step(const Steps& steps, const ReferenceRequest& request,
                                        Execution& execution);

}  // namespace vkdrift
