#include "cmd/config/parse_variants.hpp"

#include <fmt/core.h>

#include <utility>

namespace vkdrift {
namespace {

constexpr std::size_t max_sweep = 100000;

ParamValue parse_param(const Node& node, const Parameter& parameter) {
  if (parameter.choices.empty()) return node.integer(parameter.low, parameter.high);
  return std::string(node.pick(parameter.name, parameter.choices));
}

std::vector<Params> parse_sweep(const Node& node, const Variant& variant) {
  node.allow_only(names_of(variant.parameters), fmt::format("{} parameter", variant.name));
  std::vector<Params> points{{}};
  for (const auto& [name, values] : node.members()) {
    const Parameter& parameter = *find_named(variant.parameters, name);
    const std::vector<Node> choices = values.one_or_more();
    if (points.size() * choices.size() > max_sweep) {
      node.fail(
          fmt::format("the sweep is above the limit of {} points; list fewer values", max_sweep));
    }
    std::vector<Params> extended;
    for (const Params& point : points) {
      for (const Node& choice : choices) {
        extended.push_back(point);
        extended.back()[name] = parse_param(choice, parameter);
      }
    }
    points = std::move(extended);
  }
  return points;
}

}  // namespace

std::vector<VariantChoice> parse_variants(const Node& node, const Op& op) {
  const std::string what = fmt::format("{} variant", op.name);
  std::vector<VariantChoice> choices;
  for (const Node& entry : node.one_or_more()) {
    if (!entry.is_object()) {
      choices.push_back({.variant = &entry.pick(what, op.variants)});
      continue;
    }
    if (const auto shader = entry.find("shader")) {
      shader->fail("this release runs only built-in variants; name one from `vkdrift list`");
    }
    entry.allow_only({"name", "params"});
    const Variant& variant = entry.require("name", "a variant's").pick(what, op.variants);
    const std::optional<Node> params = entry.find("params");
    for (Params& point : params ? parse_sweep(*params, variant) : std::vector<Params>{{}}) {
      choices.push_back({.variant = &variant, .params = std::move(point)});
    }
  }
  return choices;
}

}  // namespace vkdrift
