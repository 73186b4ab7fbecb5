#include "cmd/config/keys.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

Captured parse_captured(const Node& node, const Case& source, UserFiles& files) {
  constexpr std::int64_t commonest_subgroup_size = 32;
  key::capture.check(node);
  const auto original = std::ranges::find_if(source.variants, [](const VariantChoice& choice) {
    return choice.variant->is_own && choice.variant->name == Captured::variant_name;
  });
  if (!source.is_exact || !source.expected.empty() || original == source.variants.end())
    node.fail(
        R"(it needs "reference": "exact", no "expected", and the program's own shader as the variant named "captured"; restore those, or remove this key)");
  Captured captured{static_cast<std::size_t>(key::position(node)),
                    static_cast<std::size_t>(key::count(node, 1)), key::captured_on(node),
                    static_cast<std::size_t>(key::lanes_there(node, commonest_subgroup_size))};
  if (!std::has_single_bit(captured.subgroup_size))
    key::lanes_there.in(node).fail("it is no power of two; write one, such as 32");
  captured.original = *original;
  const Node results = key::results.in(node);
  results.allow_only(names_of(source.problem.outputs), "output");
  for (const Output& output : source.problem.outputs) {
    const Node given = results.require(output.name, "what the program got");
    const TensorSource& tensor = captured.outputs[output.name] =
        parse_tensor(given, output.name, files);
    if (tensor.type != output.type)
      given.fail(fmt::format("it is {}, but the output is {}; make them agree",
                             format_type(tensor.type), format_type(output.type)));
  }
  return captured;
}

std::string omission_words(const std::string& name, std::size_t count, const std::string& cause) {
  return plain_text(
      fmt::format("not captured: {} ({}): {}", name, counted(count, "dispatch", "es"), cause));
}

std::vector<std::string> parse_omissions(const Node& node) {
  return transformed(node.list(), [](const Node& entry) {
    key::omission.check(entry);
    return omission_words(key::omitted_name(entry), key::count(entry, 1), key::why(entry));
  });
}

}  // namespace vkdrift
