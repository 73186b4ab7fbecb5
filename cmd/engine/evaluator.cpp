#include "cmd/engine/evaluator.hpp"

#include <algorithm>
#include <iterator>
#include <new>
#include <utility>

#include "cmd/judge/verdict.hpp"

namespace vkdrift {
namespace {

Row blank_row(const Trial& trial, const DeviceInfo& device) {
  const Case& source = *trial.source;
  Row row{.id = trial.id,
          .config = source.config,
          .suite = source.suite,
          .case_name = source.name,
          .op = std::string(source.op->name),
          .backend = std::string(name_of(trial.backend)),
          .device = device.name,
          .variant = std::string(trial.variant->name),
          .precision = std::string(trial.precision.name),
          .params = trial.params};
  for (const InputSpec& spec : source.op->inputs) {
    const auto given = source.problem.inputs.find(spec.name);
    if (given != source.problem.inputs.end()) row.inputs.emplace_back(*given);
  }
  return row;
}

void set_verdict(Row& row, Verdict verdict) {
  row.status = verdict.status;
  row.reason = std::move(verdict.reason);
}

std::vector<KnownFailure> known_failures_of(const Row& row, const Case& source,
                                            const DeviceInfo& device) {
  std::vector<KnownFailure> matching;
  std::copy_if(source.known_failures.begin(), source.known_failures.end(),
               std::back_inserter(matching),
               [&](const KnownFailure& entry) { return entry.matches(row, device.driver); });
  return matching;
}

}  // namespace

Evaluation Evaluator::evaluate(const Trial& trial, Backend& backend) {
  Evaluation evaluation{.row = blank_row(trial, backend.device())};
  try {
    run(trial, backend, evaluation);
  } catch (const std::bad_alloc&) {
    set_verdict(evaluation.row, {Status::error, "the host is out of memory"});
  } catch (const std::exception& error) {
    set_verdict(evaluation.row, {Status::error, error.what()});
  }
  return evaluation;
}

void Evaluator::run(const Trial& trial, Backend& backend, Evaluation& evaluation) {
  Row& row = evaluation.row;
  const PlanResult planned = trial.variant->plan({.problem = trial.source->problem,
                                                  .precision = trial.precision,
                                                  .params = trial.params,
                                                  .limits = backend.limits()});
  if (const auto* declined = std::get_if<Declined>(&planned)) {
    set_verdict(row, {Status::skipped, declined->reason});
    return;
  }
  const auto& plan = std::get<Plan>(planned);
  if (const auto why = backend.why_unsupported(plan)) {
    set_verdict(row, {Status::skipped, *why});
    return;
  }

  const Workload& workload = workload_for(trial);
  if (trial.source->expected) row.expected_used = workload.uses_expected();
  const auto execution = backend.prepare(plan, workload.inputs());
  execution->run();
  const Tensor& output = evaluation.output.emplace(execution->read(plan.output()));
  const Drift& drift = row.drift.emplace(workload.check(output));
  set_verdict(row, verdict_of(drift, known_failures_of(row, *trial.source, backend.device())));
  if (timer_ != nullptr) row.time = timer_->time(*execution, plan, backend.device());
}

const Workload& Evaluator::workload_for(const Trial& trial) {
  if (workload_ && workload_->serves(trial)) return *workload_;
  return workload_.emplace(trial, pool_);
}

}  // namespace vkdrift
