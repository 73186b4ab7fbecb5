#include "cmd/engine/step_checks.hpp"
#include "cmd/judge/drift.hpp"
#include "kernels/ops/stored_reference.hpp"

namespace vkdrift {

StepJudge::StepJudge(const Steps& steps, const ReferenceRequest& request, Execution& execution)
    : steps_(steps), request_(request), execution_(execution) {
  for (const auto& [name, input] : request.inputs) live_.emplace(name, input.share());
}

std::optional<StepJudge::Judged> StepJudge::next(std::size_t passes_done) {
  const std::vector<Checkpoint>& checkpoints = execution_.plan().checkpoints;
  if (done_ == checkpoints.size() || checkpoints[done_].passes_done > passes_done)
    return std::nullopt;
  const Step& step = steps_[done_];
  const NamedTensors inputs = inputs_of(step, live_);
  // Where the chain's output has a format of its own, its steps keep another.
  Tensor values = execution_.read(checkpoints[done_].view).reshaped(step.problem.output().shape);
  const Precision precision =
      values.dtype() == DType::f32 && request_.precision.arithmetic == DType::f32
          ? f32_precision
          : request_.precision;
  const auto reference = reference_with_flushing(
      *step.op, {step.problem, precision, inputs, request_.pool, 0, request_.standard});
  std::vector<Expectation> right(values.count());
  reference->read(0, right);
  Drift drift = drift_of(values, {*reference}, request_.pool);
  live_.emplace(step.name, values.share());
  forget_after(steps_, done_++, live_);
  return Judged{step, std::move(values), transformed(right, &Expectation::value), std::move(drift)};
}

std::optional<Finding> first_wrong_step(const Steps& steps, const ReferenceRequest& request,
                                        Execution& execution) {
  StepJudge judge(steps, request, execution);
  execution.reset({});
  for (std::size_t pass = 0; pass < execution.plan().passes.size(); ++pass) {
    execution.run_pass(pass);
    while (const auto judged = judge.next(pass + 1)) {
      const Drift& drift = judged->drift;
      if (!drift.is_wrong()) continue;
      return Finding{.kind = std::isinf(drift.max_ulp) ? Finding::Kind::non_finite_step
                                                       : Finding::Kind::wrong_step,
                     .subject = judged->step.name,
                     .value = drift.max_ulp};
    }
  }
  return std::nullopt;
}

}  // namespace vkdrift
