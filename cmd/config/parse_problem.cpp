#include "cmd/config/keys.hpp"
#include "kernels/platform/memory.hpp"

namespace vkdrift {
namespace {

AttrValue parse_attr(const Node& node, const AttrSpec& spec) {
  if (spec.kind == AttrKind::flag) return node.boolean();
  if (spec.kind == AttrKind::real) return node.number();
  if (spec.kind == AttrKind::choice)
    return static_cast<std::int64_t>(node.choice(spec.name, names_of(spec.choices)));
  Integers values;
  if (spec.kind == AttrKind::pairs) {
    for (const Node& pair : node.list()) {
      if (!pair.is_list() || pair.list().size() != 2)
        pair.fail("not a pair; write [before, after]");
      for (const Node& item : pair.list()) values.push_back(item.integer());
    }
    return values;
  }
  for (const Node& item : node.as_list()) values.push_back(item.integer());
  if (spec.kind == AttrKind::integers) return values;
  if (values.size() != 1) node.fail("this op takes exactly one; write a whole number");
  return values.front();
}

}  // namespace

void parse_attrs(const std::optional<Node>& attrs, const Node& holder, const Op& op,
                 Problem& problem) {
  Mistakes mistakes;
  if (attrs) {
    mistakes.attempt(
        [&] { attrs->allow_only(names_of(op.attrs), fmt::format("{} attribute", op.name)); });
  }
  for (const AttrSpec& spec : op.attrs) {
    mistakes.attempt([&] {
      if (const auto value = attrs ? attrs->find(spec.name) : std::nullopt) {
        problem.attrs[std::string(spec.name)] = parse_attr(*value, spec);
      } else if (spec.required) {
        (attrs ? *attrs : holder)
            .fail_for_lack_of(attrs ? spec.name : key::attrs.name,
                              fmt::format(R"({} needs "{}" in "attrs"; add it ({}))", op.name,
                                          spec.name, spec.summary));
      } else if (attrs && attrs->has(spec.name) && spec.kind == AttrKind::integer) {
        attrs->fail(fmt::format(
            R"(NumPy and TensorFlow disagree on what a null "{}" means here; write a whole number)",
            spec.name));
      }
    });
  }
  mistakes.throw_if_any();
}

void complete_problem(const Node& node, const Op& op, const SourceOfInput& source_of,
                      const CaseContext& context, Problem& problem) {
  try {
    op.infer_outputs(problem);
    for (const Output& output : problem.outputs) {
      if (const auto why = why_too_large(output.type.shape))
        node.fail(fmt::format("the {}'s {}; make it smaller", output.name, *why));
    }
    for (const InputSpec& spec : op.inputs) {
      if (!spec.check_values) continue;
      const TensorSource& source = source_of(std::string(spec.name));
      // Making the tensor and going through it must leave room for the tool itself.
      if (const auto why = why_beyond_memory(2 * source.type.byte_size()))
        node.fail(fmt::format("'{}' alone needs {}; use a smaller tensor", spec.name, *why));
      spec.check_values(problem, source.make(context.seed, context.pool));
    }
  } catch (const InvalidProblem& error) {
    const bool is_inherited = error.place().starts_with(key::attrs.name) && !node.has(key::attrs) &&
                              context.defaults && key::attrs(*context.defaults);
    throw BadInput(fmt::format("{}.{}", is_inherited ? "defaults" : node.path(), error.place()),
                   error.what());
  } catch (const NpyError& error) {
    node.fail(error.what());
  }
}

}  // namespace vkdrift
