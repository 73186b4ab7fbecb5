#include "cmd/diagnose/tune.hpp"

#include <algorithm>
#include <map>

namespace vkdrift {

namespace {

std::vector<ParamValue> range_of(const Parameter& parameter) {
  constexpr std::int64_t reach = 8;
  auto values = transformed(
      parameter.choices, [](std::string_view choice) { return ParamValue(std::string(choice)); });
  for (std::int64_t value = 1;
       parameter.choices.empty() && value <= std::min(parameter.high, parameter.fallback * reach);
       value *= 2) {
    if (value >= parameter.low && value * reach >= parameter.fallback) values.emplace_back(value);
  }
  return values;
}

/// A variant that a user's shader is only compared with.
bool is_for_comparison(const Trial& trial) {
  const Case& source = *trial.source;
  if (source.reference)
    return source.reference->variant == trial.variant && source.own_variants.size() > 1;
  return !trial.variant->is_own && !source.own_variants.empty() &&
         trial.backend == BackendKind::vulkan;
}

std::vector<Params> points_around(const Trial& trial) {
  std::vector<Params> points{trial.params};
  for (const Parameter& parameter : trial.variant->parameters) {
    const bool applies = parameter.on_cpu || trial.backend == BackendKind::vulkan;
    if (applies && parameter.is_tuned && !trial.params.contains(parameter.name)) {
      points = with_each(points, std::string(parameter.name), range_of(parameter));
    }
  }
  return points;
}

}  // namespace

std::vector<CandidateSet> candidate_sets_of(const std::vector<Trial>& trials) {
  const auto key = [&](std::size_t i) {
    return std::tie(trials[i].source, trials[i].backend, trials[i].precision);
  };
  std::vector<CandidateSet> sets;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (i == 0 || key(i) != key(i - 1)) sets.push_back({i, i});
    ++sets.back().end;
  }
  return sets;
}

std::vector<Trial> candidates_of(const std::vector<Case>& cases, const Selection& selection) {
  std::map<std::pair<const Case*, const Variant*>, std::size_t> listed_points;
  for (const Case& source : cases) {
    for (const VariantChoice& choice : source.variants) ++listed_points[{&source, choice.variant}];
  }
  std::vector<Trial> widened;
  for (const Trial& trial : expand_trials(cases, selection)) {
    if (is_for_comparison(trial) && selection.variants.empty() && selection.filters.empty())
      continue;
    const bool is_swept = listed_points[{trial.source, trial.variant}] > 1;
    for (Params& point : is_swept ? std::vector{trial.params} : points_around(trial)) {
      Trial& candidate = widened.emplace_back(trial);
      candidate.params = std::move(point);
      candidate.id = id_of(candidate);
    }
  }
  return widened;
}

}  // namespace vkdrift
