#include "cmd/diagnose/explain.hpp"

#include <fmt/core.h>
#include "cmd/config/tuned_config.hpp"

namespace vkdrift {

namespace {

/// Runs a variant in the row's place, and notes what came of it under `name`.
void try_instead(const std::string& name, const Case& source, const Variant& variant, Trial trial,
                 Harness& harness, Explanation& explanation) {
  trial.source = &source;
  trial.variant = &variant;
  trial.params.clear();
  const Row row = harness.may_hang(trial) ? Row{.reason = "not tried after a time-out"}
                                          : harness.evaluate(trial);
  if (row.status == Status::pass || row.status == Status::unexpected_pass)
    explanation.passing.push_back(name);
  explanation.failing += is_wrong(row) ? 1 : 0;
  if (row.status == Status::error) explanation.errors.push_back(name + ": " + row.reason);
}

/// Changes one step's variant at a time.
void try_other_steps(const Trial& trial, Harness& harness, Explanation& explanation) {
  const Case& source = *trial.source;
  const auto config =
      Document::Json::parse(TunedConfig(source, source.config).text({explanation.row}));
  const Steps& steps = source.chain->steps();
  ThreadPool pool;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (const Variant& variant : steps[i].op->variants) {
      if (variant.is_hazard || &variant == steps[i].variant) continue;
      auto changed = config;
      auto& listed = changed["cases"][0]["steps"];
      (listed.is_array() ? listed[i] : listed)["variant"] = variant.name;
      const Case other = load_cases_in(changed, source.config, trial.seed, pool).at(0);
      try_instead(fmt::format("{} as {}", steps[i].name, variant.name), other,
                  other.op->variants[0], trial, harness, explanation);
    }
  }
}

}  // namespace

Explanation explain(const Trial& trial, Row row, Harness& harness) {
  Explanation explanation = harness.trace(trial);
  explanation.row = std::move(row);
  if (!is_wrong(explanation.row)) return explanation;
  if (trial.source->chain && !trial.variant->is_own) try_other_steps(trial, harness, explanation);
  for (const Variant& variant : trial.source->op->variants) {
    if (!variant.is_hazard && &variant != trial.variant)
      try_instead(std::string(variant.name), *trial.source, variant, trial, harness, explanation);
  }
  return explanation;
}

}  // namespace vkdrift
