#include "cmd/config/keys.hpp"
#include "kernels/ops/catalog.hpp"
#include "kernels/own/scope.hpp"
#include "kernels/own/variant.hpp"

namespace vkdrift {

namespace {

AttrKind kind_of(const Node& value) {
  if (value.is_bool()) return AttrKind::flag;
  return value.is_list() ? AttrKind::integers : AttrKind::real;
}

}  // namespace

std::shared_ptr<const Op> parse_own_op(const Node& node, const std::optional<Node>& attrs,
                                       const Params& sweep, UserFiles& files) {
  const Node name = key::op.in(node);
  if (!key::expected(node) && !key::reference(node)) {
    name.fail(unknown_name("op", name.string(), names_of(catalog())) +
              R"(. For an op of your own, add "expected" or "reference")");
  }
  const auto scope = std::make_shared<Scope>();
  scope->add(sweep);
  std::vector<std::string> inputs;
  for (const auto& [input, tensor] : key::inputs.in(node).members()) {
    if (input.empty() || input == "output")
      tensor.fail("an input cannot have this name; rename it");
    inputs.push_back(input);
    scope->add(input, parse_tensor(tensor, input, files).type.shape);
  }
  const std::vector<Output> outputs = parse_own_outputs(node, scope, files);
  for (const Output& output : outputs) {
    if (contains(inputs, output.name))
      key::outputs.in(node).fail(
          fmt::format("an input is named '{}' too; rename one", output.name));
  }
  std::map<std::string, AttrKind> kinds;
  for (const auto& [attr, value] : attrs ? attrs->members() : Node::Members())
    kinds[attr] = kind_of(value);
  return make_own_op(parse_name(name), std::move(inputs), std::move(kinds), outputs);
}

bool is_exact_reference(const Node& node) { return node.string() == "exact"; }

void parse_reference(const Node& node, Case& target) {
  Names names;
  for (const VariantChoice& choice : target.variants) {
    if (names.empty() || names.back() != choice.variant->name)
      names.push_back(choice.variant->name);
  }
  // A variant of that name keeps it.
  target.is_exact = is_exact_reference(node) && !(target.own_op && contains(names, "exact"));
  if (target.is_exact) return;
  names.emplace_back("exact");
  const std::string_view name = node.pick("variant", names);
  target.reference = *std::ranges::find_if(
      target.variants, [&](const VariantChoice& choice) { return choice.variant->name == name; });
}

}  // namespace vkdrift
