#include "cmd/engine/exact_judge.hpp"

#include <functional>

#include "cmd/inspect/exact.hpp"

namespace vkdrift {

const interpreter::Interpretation& ExactJudge::standard_for(
    const Trial& trial, const interpreter::Interpretation& run) {
  if (!trial.source->captured || (is_original(trial) && has_captured_subgroups(trial, run)))
    return run;
  if (!original_) original_ = std::make_unique<Original>(trial, inputs_->tensors, interpreter_);
  return original_->run();
}

Workload ExactJudge::held_to(const interpreter::Interpretation& standard,
                             const interpreter::Interpretation& run) {
  return {inputs_, pool_, nullptr,
          std::bind_front(reference_for_edit, std::cref(standard), std::cref(run))};
}

Workload ExactJudge::workload_for(const Trial& trial, const interpreter::Interpretation& run) {
  return held_to(standard_for(trial, run), run);
}

void ExactJudge::judge_capture(const Trial& trial, const interpreter::Interpretation& run,
                               std::span<const Tensor> outputs, Row& row) {
  const std::optional<Captured>& captured = trial.source->captured;
  if (!captured || !is_original(trial)) return;
  if (const std::string input = changed_input_of(*inputs_); !input.empty())
    return row.findings.push_back({Finding::Kind::changed_capture, input});
  const interpreter::Interpretation& standard = standard_for(trial, run);
  judge_program(*captured, standard, held_to(standard, standard), pool_, row);
  const Trial* old = trial.old_capture;
  if (old == nullptr || !have_same_data(*trial.source, *old->source, run.plan())) return;
  const Original before(*old, inputs_->tensors, interpreter_);
  if (runs_same_shaders(before.run().plan(), run.plan())) return;
  hold_to_old_capture(held_to(before.run(), run), outputs, row);
}

}  // namespace vkdrift
