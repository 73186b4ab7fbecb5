#include "cmd/config/keys.hpp"
#include "kernels/own/scope.hpp"
#include "kernels/own/variant.hpp"

namespace vkdrift {

namespace {

const Variant& add_own_variant(const Node& entry, const CaseContext& context, Case& target) {
  OwnDescription description = parse_own_variant(entry, target, context.files);
  for (const OwnPass& pass : description.passes) {
    target.shader_files.push_back(pass.shader.string());
    if (!pass.preamble.empty()) target.shader_files.push_back(pass.preamble.string());
  }
  auto variant = make_own_variant(std::move(description), context.shader_files);
  if (target.find_variant(variant->name) != nullptr) {
    entry.fail(fmt::format("another variant of the case or its op is named '{}'; rename this one",
                           variant->name));
  }
  return *target.own_variants.emplace_back(std::move(variant));
}

std::vector<Params> parse_params(const Node& node, const Variant& variant, const Case& target) {
  if (variant.is_own) {
    return parse_sweep(node, node.members(),
                       [&](const std::string& name, const Node& value) -> ParamValue {
                         check_identifier(name, value);
                         if (target.sweep.contains(name))
                           value.fail("the case's sweep has this name; rename one");
                         if (value.is_string()) return parse_name(value);
                         if (std::trunc(value.number()) != value.number()) return value.number();
                         return value.integer();
                       });
  }
  const Node::Members members =
      node.members(names_of(variant.parameters), fmt::format("{} parameter", variant.name));
  return parse_sweep(node, members, [&](const std::string& name, const Node& value) -> ParamValue {
    const Parameter& parameter = *find_named(variant.parameters, name);
    if (parameter.choices.empty()) return value.integer(parameter.low, parameter.high);
    return std::string(value.pick(parameter.name, parameter.choices));
  });
}

void keep_where(const Node& condition, const Case& target, std::vector<Params>& points) {
  Scope scope;
  scope.add(target.problem);
  scope.add(target.sweep);
  try {
    std::erase_if(points, [&](const Params& point) {
      scope.add(point);
      return scope.number(condition.string()) == 0;
    });
  } catch (const ExpressionError& error) {
    condition.fail(error.what());
  }
  if (points.empty() && target.sweep.empty()) condition.fail("it holds for no point; loosen it");
}

}  // namespace

void parse_variants(const Node& node, const CaseContext& context, Case& target) {
  const std::string what = fmt::format("{} variant", target.op->name);
  std::size_t bytes = 0;
  check_each(node.one_or_more(), [&](const Node& entry) {
    if (!entry.is_object()) {
      target.variants.push_back({.variant = &entry.pick(what, target.op->variants)});
      return;
    }
    context.footprint.check_room(node, bytes);
    if (!is_own_variant(entry)) key::built_in_or_slip.check(entry);
    const Variant& variant = is_own_variant(entry)
                                 ? add_own_variant(entry, context, target)
                                 : key::variant_name.in(entry).pick(what, target.op->variants);
    const std::optional<Node> params = key::params(entry);
    std::vector<Params> points =
        params ? parse_params(*params, variant, target) : std::vector<Params>{{}};
    if (const auto condition = key::where(entry)) keep_where(*condition, target, points);
    for (Params& point : points) {
      target.variants.push_back({.variant = &variant, .params = std::move(point)});
      context.footprint.check_room(node, bytes += Footprint::of(target.variants.back()));
    }
  });
}

void add_own_variant_names(const Node& holder, std::set<std::string>& names) {
  const std::optional<Node> variants = holder.is_object() ? key::variants(holder) : std::nullopt;
  if (!variants) return;
  for (const Node& entry : variants->as_list()) {
    const auto name = is_own_variant(entry) ? entry.find(key::own_name) : std::nullopt;
    if (name && name->is_string()) names.insert(name->string());
  }
}

}  // namespace vkdrift
