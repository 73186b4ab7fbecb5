#include "cmd/config/parse_attrs.hpp"

#include <fmt/core.h>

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
            .fail_for_lack_of(attrs ? spec.name : "attrs",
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

}  // namespace vkdrift
