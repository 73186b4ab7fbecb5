#include <algorithm>

#include "cmd/config/keys.hpp"

namespace vkdrift {
namespace {

Tolerance parse_tolerance(const Node& node) {
  key::limits.check(node);
  if (key::limits.count_in(node) == 0)
    node.fail(R"(it is empty; give "ulp", "abs", "rel" or "nmse", or remove it)");
  return {.ulp = key::ulp(node),
          .abs = key::abs(node),
          .rel = key::rel(node),
          .nmse = node.find(key::nmse) ? std::optional(key::nmse(node)) : std::nullopt};
}

KnownFailure parse_known_failure(const Node& node, const Names& variants) {
  key::known_failure.check(node);
  const std::optional<Node> variant = key::on_variant(node);
  return {.variant = std::string(variant ? variant->pick("variant", variants) : ""),
          .backend = std::string(key::on_backend(node)),
          .precision = std::string(key::on_precision(node)),
          .id_glob = key::id(node),
          .device_glob = key::device(node),
          .driver_glob = key::driver(node),
          .why = key::why(node),
          .flaky = key::flaky(node),
          .kinds = transformed(key::kinds(node),
                               [](std::string_view kind) { return std::string(kind); }),
          .max_ulp = node.find(key::max_ulp) ? std::optional(key::max_ulp(node)) : std::nullopt};
}

}  // namespace

Behaviours parse_behaviours(const Node& node) {
  Behaviours behaviours;
  for (const Node& name : node.as_list()) behaviours.add(key::behaviour.read(name).kind);
  return behaviours;
}

decltype(Case::tolerances) parse_tolerances(const Node& node) {
  decltype(Case::tolerances) tolerances;
  const auto members = node.members();
  const bool per_precision = std::ranges::any_of(members, [](const auto& member) {
    return member.second.is_object() || position_of(member.first, names_of(all_precisions));
  });
  if (per_precision) {
    check_each(node.members(names_of(all_precisions), "precision"), [&](const auto& member) {
      if (!member.second.is_null()) tolerances[member.first] = parse_tolerance(member.second);
    });
  } else {
    for (const Precision& precision : all_precisions) {
      tolerances.emplace(precision.name, parse_tolerance(node));
    }
  }
  return tolerances;
}

std::vector<KnownFailure> parse_known_failures(const Node& node, const Names& variants) {
  std::vector<KnownFailure> entries;
  check_each(node.as_list(),
             [&](const Node& entry) { entries.push_back(parse_known_failure(entry, variants)); });
  return entries;
}

}  // namespace vkdrift
