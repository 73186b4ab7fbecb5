#include "cmd/config/parse_judging.hpp"

#include <algorithm>

namespace vkdrift {
namespace {

Tolerance parse_tolerance(const Node& node) {
  node.allow_only({"ulp", "abs", "rel"});
  if (!node.find("ulp") && !node.find("abs") && !node.find("rel"))
    node.fail(R"(it is empty; give "ulp", "abs" or "rel", or remove it)");
  const auto limit = [&](const std::string& key) {
    const std::optional<Node> given = node.find(key);
    if (given && given->number() < 0)
      given->fail("a tolerance cannot be negative; write 0 or more");
    return given ? given->number() : 0;
  };
  return {.ulp = limit("ulp"), .abs = limit("abs"), .rel = limit("rel")};
}

KnownFailure parse_known_failure(const Node& node, const Names& variants) {
  node.allow_only({"why", "variant", "backend", "precision", "id", "device", "driver", "flaky"});
  const auto text = [](const Node& given) {
    if (given.string().empty()) given.fail("it is empty; write something");
    return given.string();
  };
  const auto glob = [&](const std::string& key) {
    const std::optional<Node> given = node.find(key);
    return given ? text(*given) : "";
  };
  const auto name = [&](const std::string& key, const Names& names) {
    const std::optional<Node> given = node.find(key);
    return std::string(given ? names[given->choice(key, names)] : "");
  };
  const std::optional<Node> flaky = node.find("flaky");
  return {.variant = name("variant", variants),
          .backend = name("backend", names_of(all_backends)),
          .precision = name("precision", names_of(all_precisions)),
          .id_glob = glob("id"),
          .device_glob = glob("device"),
          .driver_glob = glob("driver"),
          .why = text(node.require("why", "the cause of the failure")),
          .flaky = flaky && flaky->boolean()};
}

}  // namespace

decltype(Case::tolerances) parse_tolerances(const Node& node) {
  decltype(Case::tolerances) tolerances;
  const auto members = node.members();
  const bool per_precision = std::any_of(members.begin(), members.end(), [](const auto& member) {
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
