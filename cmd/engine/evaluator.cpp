#include "cmd/engine/evaluator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <new>
#include <utility>

#include "cmd/engine/checks.hpp"
#include "cmd/judge/verdict.hpp"
#include "cmd/text/plain_text.hpp"
#include "kernels/plan/rivals.hpp"
#include "kernels/shader/reflection.hpp"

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
  // What was not looked for cannot have been mended.
  const auto shows_on_device = [](const std::string& kind) {
    return contains(std::span(failure_kinds).first(device_failure_kinds), kind);
  };
  for (KnownFailure& entry : matching)
    entry.flaky = entry.flaky || (!row.inspected && !entry.kinds.empty() &&
                                  std::ranges::none_of(entry.kinds, shows_on_device));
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

/// If each of a user's loops went along an input's longest axis, shared among all that work on a
/// line.
bool may_meet_loop_limit(const Problem& problem, const Pass& pass) {
  const auto* dispatch = std::get_if<Dispatch>(&pass.work);
  if (dispatch == nullptr || !dispatch->shader.own) return false;
  std::size_t longest = 1;
  for (const auto& input : problem.inputs) {
    for (const std::size_t extent : input.second.shape) longest = std::max(longest, extent);
  }
  const ShaderId& shader = dispatch->shader;
  const std::size_t steps = longest * statistics_of(*shader.own).loops;
  const std::size_t limit = 2 * loop_budget - 4096;
  if (steps < limit) return false;
  const auto size = reflect(*shader.own, shader.specialisation, shader.entry_point).workgroup_size;
  const std::size_t lines =
      problem.output().count() / (contains(problem.output().shape, longest) ? longest : 1);
  const std::size_t invocations = size[0] * size[1] * size[2] * dispatch->workgroups[0] *
                                  dispatch->workgroups[1] * dispatch->workgroups[2];
  return steps / std::max<std::size_t>(invocations / std::max<std::size_t>(lines, 1), 1) >= limit;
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
  // The summary of a capture says it once.
  if (trial.source->captured)
    std::erase_if(findings, [](const Finding& one) { return one.kind == exact_reference; });
  if (!execution.is_guarded()) findings.push_back({unguarded});
  if (effort.clock == Effort::Clock::none) return;
  if (trial.emulation.behaviours.any()) findings.push_back({timed_emulation});
  if (trial.source->captured) return;
  for (const std::string& name : inputs.constant) findings.push_back({constant_input, name});
}

void skip(Row& row, std::string why) { set_verdict(row, {Status::skipped, std::move(why)}); }

constexpr const char* stale_answer =
    R"("expected" is for other inputs than this seed's; add a "reference")";

void conclude(const Trial& trial, const DeviceInfo& device, Row& row) {
  row.cannot_judge = std::ranges::any_of(row.findings, [](const Finding& finding) {
    using enum Finding::Kind;
    return is_one_of(finding.kind, {zeros_pass, nan_passes, nothing_finite});
  });
  set_verdict(row, verdict_of(row.findings, known_failures_of(row, *trial.source, device)));
  row.faults = sentences_of(row.findings, Finding::Source::guard);
  row.warnings = sentences_of(row.findings, Finding::Source::warning);
}

bool has_failed(const Row& row) {
  return std::ranges::any_of(row.findings,
                             [](const Finding& one) { return !one.failure_kind().empty(); });
}

/// Only the interpreter could have judged it.
void skip_unless_faulty(const Inspector& inspector, Row& row) {
  if (has_failed(row)) return;
  skip(row, "the interpreter cannot run it: " +
                (inspector.obstacle().empty() ? "its cooperative matrices lack full subgroups"
                                              : inspector.obstacle()));
  row.warnings.clear();
}

/// Why a device may fail a shader that is right in its engine; empty if there is no such reason.
std::string misfit_of(const Trial& trial, const interpreter::Interpretation* run,
                      const Limits& device) {
  if (run == nullptr) return "";
  if (run->seen().has_dropped_access && !device.can_read_zeros)
    return "it reaches past a tensor, and the device lacks pipelineRobustness";
  if (has_captured_subgroups(trial, *run)) return "";
  return fmt::format("it is wrong with this device's subgroups of {}", device.subgroup_size);
}

/// A program has fitted its constants to its device.
std::vector<std::size_t> subgroup_sizes_for(const Case& source) {
  if (source.captured) return {source.captured->subgroup_size};
  return {all_subgroup_sizes.begin(), all_subgroup_sizes.end()};
}

interpreter::Options options_beside(const Limits& device, const Effort& effort, bool is_whole) {
  // About a second on two cores. A search for the fastest inspects its finalists again.
  constexpr std::uint64_t budget = 160'000'000;
  interpreter::Options options{.subgroup_size = device.subgroup_size,
                               .sample = {.suspects_loops = device.cuts_loops_short}};
  if (!is_whole)
    options.sample.budget = effort.clock == Effort::Clock::glance ? budget / 16 : budget;
  return options;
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
  if (trial.standard != AccuracyStandard::careful) row.standard = name_of(trial.standard);
  if (const std::optional<Captured>& captured = source.captured)
    row.captured = {captured->dispatch, captured->count, captured->device, is_original(trial)};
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
  } catch (const interpreter::Uninterpretable& error) {
    skip(evaluation.row, plain_text(fmt::format(
                             "the interpreter cannot run the captured shader: {}", error.what())));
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
  if (auto* interpreter = dynamic_cast<Interpreter*>(&backend))
    return inspect(trial, *interpreter, evaluation);
  const PlanResult planned = plan_for(trial, backend.limits());
  if (const auto* declined = std::get_if<Declined>(&planned)) return skip(row, declined->reason);
  const auto& plan = std::get<Plan>(planned);
  if (const auto why = backend.why_unsupported(plan))
    return is_original(trial) ? inspect_instead(trial, *why, evaluation) : skip(row, *why);
  if (effort.runs > 0 && !trial.source->is_exact && !workload_for(trial, plan, backend).can_judge())
    return skip(row, stale_answer);
  const auto execution = backend.prepare(plan, inputs_for(trial, plan).tensors);
  execution->run();
  if (effort.clock == Effort::Clock::glance) {
    row.time = Timing{.median_ns = timer_for(backend).glance(*execution)};
    if (row.time->median_ns > effort.cutoff_ns) return skip(row, "too slow to be worth checking");
    execution->reset({});
    execution->run();
  }
  row.status = Status::pass;
  const std::string misfit =
      effort.runs > 0 ? check(trial, *execution, backend, effort, evaluation) : "";
  if (!misfit.empty() && has_failed(row)) return inspect_instead(trial, misfit, evaluation);
  if (effort.clock == Effort::Clock::round)
    row.time = timer_for(backend).round(*execution, plan, effort.batch);
}

void Evaluator::inspect_instead(const Trial& trial, const std::string& why,
                                Evaluation& evaluation) {
  evaluation = {.row = blank_row(trial, evaluation.row.device)};
  inspect(trial, interpreter_, evaluation);
  if (evaluation.row.status == Status::pass)
    skip(evaluation.row, why + (is_original(trial) ? "; the program's own result is right" : ""));
}

void Evaluator::record(const Trial& trial, const Workload& workload, const Execution& execution,
                       const Effort& effort, Checked found, Evaluation& evaluation) {
  Row& row = evaluation.row;
  if (!trial.source->expected.empty()) row.expected_used = workload.uses_expected();
  // What a program happened to leave in an output does not tell two runs apart.
  const std::set<std::string_view> unread = execution.plan().unread_inputs();
  for (InputRecord& input : row.inputs)
    input.hash = unread.contains(input.name) ? "" : inputs_->hashes.at(input.name);
  row.findings = std::move(found.findings);
  append(row.findings, workload.findings());
  add_warnings(trial, workload, *inputs_, execution, effort, row.findings);
  row.outputs = std::move(found.outputs);
  row.drift = row.worst_output().drift;
  if (effort.runs > 1) row.repeats = found.repeats;
  evaluation.outputs = std::move(found.values);
}

std::string Evaluator::check(const Trial& trial, Execution& execution, Backend& backend,
                             const Effort& effort, Evaluation& evaluation) {
  Row& row = evaluation.row;
  const Plan& plan = execution.plan();
  if (is_original(trial)) compare_replay(*trial.source, execution, pool_, row);
  const bool is_exact = trial.source->is_exact && trial.backend == BackendKind::vulkan;
  const bool inspects = is_exact || (trial.variant->is_own && effort.inspection != Inspection::off);
  Inspector inspector(interpreter_);
  const auto run = inspects ? inspector.interpret(
                                  plan, inputs_->tensors,
                                  options_beside(backend.limits(), effort,
                                                 is_exact || effort.inspection == Inspection::all),
                                  &execution)
                            : nullptr;
  row.costs = costs_of(plan, execution);
  if (is_exact && (!run || !run->is_whole())) {
    if (run) inspector.examine(*run);
    inspector.report(row, false);
    conclude(trial, backend.device(), row);
    skip_unless_faulty(inspector, row);
    return misfit_of(trial, run.get(), backend.limits());
  }

  const std::optional<Workload> exact =
      is_exact ? std::optional(exact_judge_->workload_for(trial, *run)) : std::nullopt;
  const Workload& workload = exact ? *exact : workload_for(trial, plan, backend);
  Checked found = check_runs(execution, plan, workload,
                             {.runs = effort.runs,
                              .varies_poison = trial.variant->is_own,
                              .is_order_dependent = is_order_dependent(trial, plan, execution)});
  if (run) {
    inspector.examine(*run, workload, found);
    inspector.try_other_sizes(*run, workload, found);
  }
  record(trial, workload, execution, effort, std::move(found), evaluation);
  if (is_exact) exact_judge_->judge_capture(trial, *run, evaluation.outputs, row);
  if (inspects) inspector.report(row, backend.limits().cuts_loops_short);
  if (backend.limits().cuts_loops_short && (!run || !inspector.obstacle().empty()) &&
      std::ranges::any_of(plan.passes,
                          std::bind_front(may_meet_loop_limit, std::cref(trial.source->problem))))
    row.findings.push_back({Finding::Kind::cut_loops});
  conclude(trial, backend.device(), row);
  return misfit_of(trial, run.get(), backend.limits());
}

bool Evaluator::judge_interpreted(const Trial& trial, interpreter::Interpretation& run,
                                  Inspector& inspector, std::optional<Workload>& exact,
                                  Evaluation& evaluation) {
  if (trial.source->is_exact && !exact) exact.emplace(exact_judge_->workload_for(trial, run));
  const Workload& workload =
      exact ? *exact : workload_for(trial, run.plan(), inspector.interpreter());
  if (!workload.can_judge()) return false;
  Checked found = check_runs(run, run.plan(), workload, {});
  inspector.examine(run, workload, found);
  if (!evaluation.row.drift || (!found.findings.empty() && !has_failed(evaluation.row)))
    record(trial, workload, run, {}, std::move(found), evaluation);
  exact_judge_->judge_capture(trial, run, evaluation.outputs, evaluation.row);
  return true;
}

void Evaluator::inspect(const Trial& trial, Interpreter& interpreter, Evaluation& evaluation) {
  Row& row = evaluation.row;
  Inspector inspector(interpreter);
  // With an exact reference, the other sizes are held to the first.
  std::deque<Plan> plans;
  std::unique_ptr<interpreter::Interpretation> first;
  std::optional<Workload> exact;
  for (const std::size_t size : subgroup_sizes_for(*trial.source)) {
    Limits limits = interpreter.limits();
    limits.subgroup_size = limits.matrices.subgroup_size = size;
    PlanResult planned = plan_for(trial, limits);
    if (const auto* declined = std::get_if<Declined>(&planned)) {
      if (plans.empty()) return skip(row, declined->reason);
      continue;
    }
    const Plan& plan = plans.emplace_back(std::get<Plan>(std::move(planned)));
    auto run = inspector.interpret(plan, inputs_for(trial, plan).tensors, {.subgroup_size = size});
    if (run && !run->is_whole()) inspector.examine(*run);
    if (!inspector.obstacle().empty()) break;
    if (!run) continue;
    if (!judge_interpreted(trial, *run, inspector, exact, evaluation))
      return skip(row, stale_answer);
    if (!depends_on_subgroup_size(*run)) break;
    if (exact && !first) first = std::move(run);
  }
  inspector.report(row, false);
  conclude(trial, interpreter.device(), row);
  if (!row.drift || !inspector.obstacle().empty()) skip_unless_faulty(inspector, row);
}

std::array<Timing, 2> Evaluator::time_pair(const std::array<Trial, 2>& trials, Backend& backend,
                                           std::size_t batch) {
  // Which comes first in the joined Plan may matter a little, so that is left to chance too.
  const std::size_t first = dice_() % 2;
  Plan own = std::get<Plan>(plan_for(trials[first], backend.limits()));
  Plan rival = std::get<Plan>(plan_for(trials[1 - first], backend.limits()));
  const auto own_inputs = input_cache_.get(trials[first], own.conversions, pool_);
  const auto rival_inputs = input_cache_.get(trials[1 - first], rival.conversions, pool_);
  NamedTensors inputs;
  for (const auto& [name, values] : own_inputs->tensors) inputs.emplace(name, values.share());
  for (const auto& [name, values] : rival_inputs->tensors)
    inputs.emplace(std::string(rival_prefix) + name, values.share());

  const Plan both =
      with_rival(std::move(own), std::move(rival), own_inputs->hashes == rival_inputs->hashes);
  const auto execution = backend.prepare(both, inputs);
  execution->run();
  std::array<Timing, 2> times = timer_for(backend).paired_round(*execution, batch, dice_());
  std::swap(times[0], times[first]);
  return times;
}

const StoredInputs& Evaluator::inputs_for(const Trial& trial, const Plan& plan) {
  if (inputs_ && inputs_->serves(trial, plan.conversions)) return *inputs_;

  workload_.reset();
  exact_judge_.reset();
  inputs_.reset();
  inputs_ = input_cache_.get(trial, plan.conversions, pool_);
  exact_judge_ = std::make_unique<ExactJudge>(inputs_, interpreter_, pool_);
  return *inputs_;
}

const Workload& Evaluator::workload_for(const Trial& trial, const Plan& plan, Backend& backend) {
  inputs_for(trial, plan);
  return workload_ ? *workload_ : workload_.emplace(inputs_, pool_, &backend);
}

}  // namespace vkdrift
