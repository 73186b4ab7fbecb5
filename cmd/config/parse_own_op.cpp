#include "cmd/config/keys.hpp"
#include "kernels/ops/catalog.hpp"
#include "kernels/own/scope.hpp"
#include "kernels/own/variant.hpp"

namespace vkdrift {

namespace {

TensorType parse_output(const Node& node, std::shared_ptr<const Scope> scope, UserFiles& files) {
  const std::optional<Node> expected = key::expected(node);
  if (expected && !key::output(node)) return parse_tensor(*expected, "expected", files).type;
  const Node output = key::output.in(node);
  key::type.check(output);
  return parse_tensor_type(output.with_scope(std::move(scope)));
}

}  // namespace

std::shared_ptr<const Op> parse_own_op(const Node& node, const Params& sweep, UserFiles& files) {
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
  return make_own_op(parse_name(name), std::move(inputs),
                     {{"output", parse_output(node, scope, files)}});
}

void parse_reference(const Node& node, Case& target) {
  Names names;
  for (const VariantChoice& choice : target.variants) {
    if (names.empty() || names.back() != choice.variant->name)
      names.push_back(choice.variant->name);
  }
  const std::string_view name = node.pick("variant", names);
  target.reference = *std::ranges::find_if(
      target.variants, [&](const VariantChoice& choice) { return choice.variant->name == name; });
}

}  // namespace vkdrift
