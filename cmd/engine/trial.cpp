#include "cmd/engine/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "cmd/outcome.hpp"
#include "cmd/results/row.hpp"
#include "cmd/text/names.hpp"
#include "kernels/ops/catalog.hpp"

namespace vkdrift {
namespace {

template <typename Items>
auto pick_all(std::string_view flag, const std::vector<std::string>& given, const Items& items) {
  return transformed(given, [&](const std::string& name) { return pick_named(flag, name, items); });
}

/// A named variant keeps the sweep that the case has for it. An op that lacks it gets no row.
std::vector<VariantChoice> variants_of(const Case& source, const std::vector<std::string>& names) {
  if (names.empty()) return source.variants;
  std::vector<VariantChoice> choices;
  for (const std::string& name : names) {
    const Variant* variant = source.find_variant(name);
    if (variant == nullptr) continue;
    const std::size_t before = choices.size();
    std::ranges::copy_if(source.variants, std::back_inserter(choices),
                         [&](const VariantChoice& choice) { return choice.variant == variant; });
    if (choices.size() == before) choices.push_back({.variant = variant});
  }
  return choices;
}

Params params_on(BackendKind backend, const VariantChoice& choice) {
  Params params = choice.params;
  for (const Parameter& parameter : choice.variant->parameters) {
    if (backend == BackendKind::cpu && !parameter.on_cpu) params.erase(std::string(parameter.name));
  }
  return params;
}

void add_trials(const Case& source, const Selection& selection, std::vector<Trial>& trials) {
  const auto backends = pick_all("--backend", selection.backends, all_backends);
  const auto precisions = pick_all("--precision", selection.precisions, all_precisions);
  const std::vector<VariantChoice> variants = variants_of(source, selection.variants);
  const Emulation emulation = emulation_of(selection, source.emulate);
  // A sweep of parameters that only tune shaders is one row on the CPU.
  std::set<std::string> ids;
  for (const Precision& precision : precisions.empty() ? source.precisions : precisions) {
    for (const BackendKind backend : backends.empty() ? source.backends : backends) {
      for (const VariantChoice& choice : variants) {
        if (choice.variant->is_own && backend != BackendKind::vulkan) continue;
        Trial trial{.source = &source,
                    .backend = backend,
                    .variant = choice.variant,
                    .params = params_on(backend, choice),
                    .precision = precision,
                    .seed = selection.seed,
                    .emulation = emulation,
                    .standard = selection.standard.empty()
                                    ? source.standard
                                    : pick_named("--standard", selection.standard, all_standards)};
        trial.id = id_of(trial);
        if (ids.insert(trial.id).second) trials.push_back(std::move(trial));
      }
    }
  }
}

/// By a count from above, since the rows themselves may not fit in memory.
void check_row_count(const std::vector<Case>& cases, const Selection& selection) {
  const auto count = [](const auto& chosen, const auto& own) {
    return chosen.empty() ? own.size() : chosen.size();
  };
  std::size_t rows = 0;
  for (const Case& source : cases) {
    rows += source.variants.size() * count(selection.backends, source.backends) *
            count(selection.precisions, source.precisions);
    if (rows <= most_rows) continue;
    throw UsageError(describe_at(
        source, source.place,
        fmt::format("with this case, the run is above the limit of {} rows before --filter; sweep "
                    "fewer values, or split the config",
                    most_rows)));
  }
}

}  // namespace

std::string id_of(const Trial& trial) {
  std::string id = fmt::format("{}/{}/{}/{}/{}", trial.source->suite, trial.source->name,
                               name_of(trial.backend), trial.variant->name, trial.precision.name);
  for (const Params* part : {&trial.source->sweep, &trial.params}) {
    if (!part->empty()) id += "/" + format_params(*part, ",");
  }
  if (trial.emulation.behaviours.any())
    id += fmt::format("/emulate={}", fmt::join(trial.emulation.behaviours.names(), "+"));
  return id;
}

PlanResult plan_for(const Trial& trial, const Limits& limits) {
  PlanResult planned = trial.variant->plan(
      {trial.source->problem, trial.precision, trial.params, emulated(limits, trial.emulation)});
  auto* plan = std::get_if<Plan>(&planned);
  if (plan == nullptr) return planned;
  // Engines require a size of shaders that do not depend on it, and the verdict will show which do.
  for (Pass& pass : plan->passes) {
    auto* dispatch = std::get_if<Dispatch>(&pass.work);
    if (dispatch != nullptr && trial.source->captured &&
        !limits.can_choose(dispatch->shader.subgroup_size))
      dispatch->shader.subgroup_size = 0;
  }
  return emulated(std::move(*plan), trial.emulation);
}

Emulation emulation_of(const Selection& selection, Behaviours own) {
  if (selection.emulate.empty() && !selection.profile) return {own};
  Emulation emulation = selection.profile.value_or(Emulation{});
  for (const std::string& name : selection.emulate) {
    if (!spells(name, "none")) {
      emulation.behaviours.add(pick_named("--emulate", name, all_behaviours).kind);
    } else if (selection.profile) {
      throw UsageError("--profile imitates a device, and --emulate none imitates none; remove one");
    }
  }
  return emulation;
}

std::vector<Trial> expand_trials(const std::vector<Case>& cases, const Selection& selection) {
  Names variants = all_variant_names();
  variants.push_back(Chain::name);
  for (const Case& source : cases) {
    for (const auto& own : source.own_variants) {
      if (!contains(variants, own->name)) variants.push_back(own->name);
    }
  }
  Selection respelled = selection;
  for (std::string& name : respelled.variants) name = pick_named("--variant", name, variants);
  check_row_count(cases, selection);
  std::vector<Trial> trials;
  for (const Case& source : cases) add_trials(source, respelled, trials);
  if (trials.empty()) {
    throw UsageError(
        "no case's op has a chosen variant on a chosen back end; see `vkdrift list`. A shader of "
        "your own runs only on vulkan");
  }

  const std::string example = trials.front().id;
  std::erase_if(trials,
                [&](const Trial& trial) { return !passes_filters(selection.filters, trial.id); });
  if (trials.empty()) {
    throw UsageError(fmt::format(
        "--filter matches no row; it must match a whole id, such as {}, so put * around a part",
        example));
  }
  return trials;
}

}  // namespace vkdrift
