#include "cmd/config/keys.hpp"
#include "kernels/ops/catalog.hpp"

namespace vkdrift {

namespace {

void parse_sources(const Node& node, const Steps& earlier, const Case& target, Step& step) {
  Names known = names_of(earlier);
  for (const auto& input : target.inputs) known.emplace_back(input.first);
  const Node inputs = key::step_inputs.in(node);
  inputs.allow_only(names_of(step.op->inputs), fmt::format("{} input", step.op->name));
  for (const InputSpec& spec : step.op->inputs) {
    const std::string name(spec.name);
    if (spec.optional && !inputs.find(name)) continue;
    const Node given = inputs.require(name, "the name of a tensor or an earlier step");
    const std::string source(known[given.choice("tensor or earlier step", known)]);
    const Step* producer = find_named(earlier, source);
    if (producer != nullptr && spec.check_values)
      given.fail("its values must be checked before the run; name one of the case's inputs");
    step.sources[name] = source;
    step.problem.inputs[name] =
        producer != nullptr ? producer->problem.output() : target.inputs.at(source).type;
  }
}

void parse_step_variant(const Node& node, const CaseContext& context, Step& step) {
  step.variant = &default_variant(*step.op);
  const std::optional<Node> variant = key::step_variant(node);
  if (!variant) return;
  if (variant->is_object()) key::one_variant.check(*variant);
  Case alone{.op = step.op, .problem = step.problem};
  parse_variants(*variant, context, alone);
  if (alone.variants.size() != 1)
    variant->fail(
        "a step has one variant, with one value for each parameter; write a case for each");
  step.variant = alone.variants[0].variant;
  step.params = alone.variants[0].params;
}

Step parse_step(const Node& node, const Steps& earlier, const CaseContext& context,
                const Case& target) {
  key::step.check(node);
  Step step{.name = key::step_name(node), .op = &key::step_op.in(node).pick("op", catalog())};
  if (target.inputs.contains(step.name) || find_named(earlier, step.name) != nullptr)
    key::step_name.in(node).fail("an input or an earlier step has this name; rename one");
  parse_sources(node, earlier, target, step);
  parse_attrs(key::attrs(node), node, *step.op, step.problem);
  const auto source_of = [&](const std::string& input) -> const TensorSource& {
    return target.inputs.at(step.sources.at(input));
  };
  CaseContext without_defaults = context;
  without_defaults.defaults.reset();
  complete_problem(node, *step.op, source_of, without_defaults, step.problem);
  parse_step_variant(node, context, step);
  return step;
}

}  // namespace

void parse_steps(const Node& node, const CaseContext& context, Case& target) {
  for (const std::string_view key : Names{key::op, key::attrs, key::outputs, key::reference}) {
    if (const auto extra = node.find(key);
        extra && (key != "reference" || !is_exact_reference(*extra)))
      extra->fail(
          R"(it does not go with "steps", each of which has its own op, attrs and variant; remove it)");
  }
  const auto tensors = key::inputs.in(node).members();
  check_each(tensors, [&](const Node::Members::value_type& input) {
    TensorSource source = parse_tensor(input.second, input.first, context.files);
    target.problem.inputs[input.first] = source.type;
    target.input_order.push_back(input.first);
    target.inputs.emplace(input.first, std::move(source));
  });
  Steps steps;
  const Node list = key::steps.in(node);
  if (list.is_list() && list.size() > most_steps)
    list.fail(fmt::format("it is above the limit of {} steps; split the chain", most_steps));
  for (const Node& step : list.one_or_more())
    steps.push_back(parse_step(step, steps, context, target));
  target.problem.outputs = steps.back().problem.outputs;
  target.chain = std::make_shared<const Chain>(std::move(steps));
  target.op = &target.chain->op();
  for (const auto& [name, tensor] : tensors) {
    if (find_named(target.op->inputs, name) == nullptr) tensor.fail("no step reads it; remove it");
  }
}

}  // namespace vkdrift
