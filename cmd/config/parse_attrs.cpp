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
  for (const Node& item : node.is_list() ? node.list() : std::vector{node})
    values.push_back(item.integer());
  if (spec.kind == AttrKind::integers) return values;
  if (values.size() != 1) node.fail("this op takes exactly one; write a whole number");
  return values.front();
}

}  // namespace

void parse_attrs(const std::optional<Node>& attrs, const Node& holder, const Op& op,
                 Problem& problem) {
  if (attrs) attrs->allow_only(names_of(op.attrs), fmt::format("{} attribute", op.name));
  for (const AttrSpec& spec : op.attrs) {
    const std::string name(spec.name);
    if (const auto value = attrs ? attrs->find(name) : std::nullopt) {
      problem.attrs[name] = parse_attr(*value, spec);
    } else if (spec.required) {
      holder.fail(
          fmt::format(R"({} needs "{}" in "attrs"; add it ({}))", op.name, name, spec.summary));
    }
  }
}

}  // namespace vkdrift
