#include "cmd/engine/evaluator.hpp"

#include <algorithm>
#include <iterator>
#include <new>
#include <utility>

#include "cmd/engine/checks.hpp"
#include "cmd/judge/verdict.hpp"

namespace vkdrift {
namespace {

void set_verdict(Row& row, Verdict verdict) {
  row.status = verdict.status;
  row.reason = std::move(verdict.reason);
}

std::vector<KnownFailure> known_failures_of(const Row& row, const Case& source,
                                            const DeviceInfo& device) {
  std::vector<KnownFailure> matching = source.known_failures;
  std::erase_if(matching, [&](const auto& entry) { return !entry.matches(row, device.driver); });
  return matching;
}

bool is_order_dependent(const Trial& trial, const Plan& plan, const Execution& execution) {
  const auto has_atomics = [&](const Pass& pass) {
    return execution.shader_of(pass).value_or(ShaderFacts{}).has_atomics;
  };
  return std::ranges::any_of(trial.source->problem.outputs,
                             [](const Output& output) { return is_float(output.type.dtype); }) &&
         (trial.variant->is_order_dependent ||
          (trial.variant->is_own && std::ranges::any_of(plan.passes, has_atomics)));
}

void add_warnings(const Trial& trial, const Workload& workload, const StoredInputs& inputs,
                  const Execution& execution, const Effort& effort,
                  std::vector<Finding>& findings) {
  using enum Finding::Kind;
  const std::optional<VariantChoice>& reference = trial.source->reference;
  if (reference && reference->variant == trial.variant && !workload.uses_expected())
    findings.push_back({own_reference, std::string(trial.variant->name)});
  for (const auto& [kind, subject] : execution.plan().notices)
    findings.push_back(
        {kind == Notice::Kind::unvalidated ? unvalidated : ignored_constant, subject});
  if (!execution.is_guarded()) findings.push_back({unguarded});
  if (effort.clock == Effort::Clock::none) return;
  if (trial.emulation.behaviours.any()) findings.push_back({timed_emulation});
  for (const std::string& name : inputs.constant) findings.push_back({constant_input, name});
}

}  // namespace

Row blank_row(const Trial& trial, const std::string& device) {
  const Case& source = *trial.source;
  Row row{.id = trial.id,
          .config = source.config,
          .suite = source.suite,
          .case_name = source.name,
          .op = std::string(source.op->name),
          .backend = std::string(name_of(trial.backend)),
          .device = device,
          .variant = std::string(trial.variant->name),
          .precision = std::string(trial.precision.name),
          .sweep = source.sweep,
          .params = trial.params};
  row.emulate = trial.emulation.behaviours.names();
  for (const InputSpec& spec : source.op->inputs) {
    const auto given = source.inputs.find(spec.name);
    if (given == source.inputs.end()) continue;
    InputRecord& input = row.inputs.emplace_back(InputRecord{given->first, given->second.type});
    if (const auto* random = std::get_if<RandomSpec>(&given->second.values))
      input.seed = random->seed + static_cast<std::uint64_t>(trial.seed);
  }
  return row;
}

Evaluation Evaluator::evaluate(const Trial& trial, Backend& backend, const Effort& effort) {
  Evaluation evaluation{.row = blank_row(trial, backend.device().name)};
  try {
    run(trial, backend, effort, evaluation);
  } catch (const std::bad_alloc&) {
    evaluation.row.set_error("the host is out of memory");
  } catch (const std::exception& error) {
    evaluation.row.set_error(error.what());
  }
  return evaluation;
}

void Evaluator::run(const Trial& trial, Backend& backend, const Effort& effort,
                    Evaluation& evaluation) {
  Row& row = evaluation.row;
  const auto skip = [&](std::string why) { set_verdict(row, {Status::skipped, std::move(why)}); };
  const PlanResult planned = plan_for(trial, backend.limits());
  if (const auto* declined = std::get_if<Declined>(&planned)) return skip(declined->reason);
  const auto& plan = std::get<Plan>(planned);
  if (const auto why = backend.why_unsupported(plan)) return skip(*why);
  if (effort.runs > 0 && !workload_for(trial, plan, backend).can_judge())
    return skip(R"("expected" is for other inputs than this seed's; add a "reference")");
  const auto execution = backend.prepare(plan, inputs_for(trial, plan).tensors);
  execution->run();
  if (effort.clock == Effort::Clock::glance) {
    row.time = Timing{.median_ns = timer_for(backend).glance(*execution)};
    if (row.time->median_ns > effort.cutoff_ns) return skip("too slow to be worth checking");
    execution->reset({});
    execution->run();
  }
  row.status = Status::pass;
  if (effort.runs > 0) check(trial, plan, *execution, backend, effort, evaluation);
  if (effort.clock == Effort::Clock::round)
    row.time = timer_for(backend).round(*execution, plan, effort.batch);
}

void Evaluator::check(const Trial& trial, const Plan& plan, Execution& execution, Backend& backend,
                      const Effort& effort, Evaluation& evaluation) {
  Row& row = evaluation.row;
  const Workload& workload = workload_for(trial, plan, backend);
  if (!trial.source->expected.empty()) row.expected_used = workload.uses_expected();
  for (InputRecord& input : row.inputs) input.hash = inputs_->hashes.at(input.name);
  row.costs = costs_of(plan, execution);

  Checked found = check_runs(execution, plan, workload,
                             {.runs = effort.runs,
                              .varies_poison = trial.variant->is_own,
                              .is_order_dependent = is_order_dependent(trial, plan, execution)});
  row.findings = std::move(found.findings);
  std::ranges::copy(workload.findings(), std::back_inserter(row.findings));
  add_warnings(trial, workload, *inputs_, execution, effort, row.findings);
  set_verdict(row,
              verdict_of(row.findings, known_failures_of(row, *trial.source, backend.device())));
  row.faults = sentences_of(row.findings, Finding::Source::guard);
  row.warnings = sentences_of(row.findings, Finding::Source::warning);
  row.outputs = std::move(found.outputs);
  row.drift = row.worst_output().drift;
  if (effort.runs > 1) row.repeats = found.repeats;
  evaluation.outputs = std::move(found.values);
}

const StoredInputs& Evaluator::inputs_for(const Trial& trial, const Plan& plan) {
  if (inputs_ && inputs_->serves(trial, plan.conversions)) return *inputs_;

  workload_.reset();
  inputs_.reset();
  inputs_ = input_cache_.get(trial, plan.conversions, pool_);
  return *inputs_;
}

const Workload& Evaluator::workload_for(const Trial& trial, const Plan& plan, Backend& backend) {
  inputs_for(trial, plan);
  return workload_ ? *workload_ : workload_.emplace(inputs_, pool_, &backend);
}

}  // namespace vkdrift
