#include "cmd/engine/workload.hpp"

#include <fmt/core.h>
#include <set>
#include "cmd/text/mistakes.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

namespace {

struct ReferencePlan {
  Plan plan;
  Precision precision;
};

ReferencePlan plan_reference(const Case& source, const VariantChoice& reference,
                             const Limits& limits) {
  for (const Precision& precision : all_precisions) {
    PlanResult planned =
        reference.variant->plan({source.problem, precision, reference.params, limits});
    if (auto* plan = std::get_if<Plan>(&planned)) return {std::move(*plan), precision};
  }
  throw std::logic_error("the reference variant has no precision");
}

}  // namespace

void check_own_variants(const std::vector<Trial>& trials) {
  std::vector<std::string> mistakes;
  std::set<std::string> faulty;
  const Case* last_case = nullptr;
  for (const Trial& trial : trials) {
    const Case& source = *trial.source;
    const std::string variant =
        fmt::format("{}/{}/{}", source.suite, source.name, trial.variant->name);
    if (!trial.variant->is_own || faulty.contains(variant)) continue;
    try {
      std::ignore = trial.variant->plan({source.problem, trial.precision, trial.params, {}});
      if (source.reference && std::exchange(last_case, &source) != &source)
        plan_reference(source, *source.reference, {});
    } catch (const InvalidProblem& error) {
      faulty.insert(variant);
      // A variant in the defaults would show its mistake in every case.
      if (!faulty.insert(source.config + error.place() + error.what()).second) continue;
      if (mistakes.size() >= Mistakes::most) break;
      // A compiler's log keeps its lines.
      mistakes.push_back(fmt::format("{}{} (in row {})", describe_at(source, error.place(), ""),
                                     plain_lines(error.what()), plain_text(trial.id)));
    }
  }
  refuse_mistakes(mistakes);
}

ReferenceRun run_reference_variant(const Trial& trial, const NamedTensors& inputs,
                                   Backend& backend) {
  const Case& source = *trial.source;
  if (!source.reference) throw std::logic_error("the case has no reference variant");
  const std::string variant(source.reference->variant->name);
  const auto [plan, precision] = plan_reference(source, *source.reference, backend.limits());
  if (const auto why = backend.why_unsupported(plan))
    throw std::runtime_error("the reference variant cannot run: " + *why);
  NamedTensors converted;
  for (const auto& [name, input] : inputs)
    converted.emplace(name,
                      input.converted(precision.stored(source.problem.inputs.at(name).dtype)));
  const auto execution = backend.prepare(plan, converted);
  execution->run();
  ReferenceRun run;
  for (const Output& output : source.problem.outputs) {
    const Tensor& values = run.outputs.emplace_back(execution->read(plan.output(output.name)));
    for (std::size_t i = 0; i < values.count() && !run.fault; ++i) {
      if (values.is_poison(i)) run.fault = {Finding::Kind::unwritten_reference, variant};
    }
  }
  for (ViewId id = 0; id < plan.views.size(); ++id) {
    if (execution->stray_writes(id).count > 0)
      run.fault = {Finding::Kind::straying_reference, variant};
  }
  return run;
}

}  // namespace vkdrift
