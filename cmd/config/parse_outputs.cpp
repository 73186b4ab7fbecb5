#include <fmt/format.h>

#include "cmd/config/keys.hpp"
#include "kernels/own/scope.hpp"

namespace vkdrift {

void parse_output_format(const Node& node, Output& output) {
  const std::optional<Node> given = key::output(node);
  if (!given) return;
  key::result.check(*given);
  const Node name = key::dtype.in(*given);
  const Format& format = format_of(parse_written_dtype(name));
  if (format.kind != format_of(output.type.dtype).kind && output.type.dtype != DType::boolean)
    name.fail(
        fmt::format("the op gives {} here, which {} cannot stand for; name a format of that kind",
                    name_of(output.type.dtype), format.name));
  if (key::shape(*given, output.type.shape) != output.type.shape)
    key::shape.in(*given).fail(fmt::format("the op gives {} here; correct it or leave it out",
                                           format_shape(output.type.shape)));
  if (format.dtype != output.type.dtype) output.format = format.dtype;
}

std::vector<Output> parse_own_outputs(const Node& node, const std::shared_ptr<const Scope>& scope,
                                      UserFiles& files) {
  const auto parse_type = [&](const Node& given) {
    key::type.check(given);
    parse_written_dtype(key::dtype.in(given));
    return parse_tensor_type(given.with_scope(scope));
  };
  const std::optional<Node> several = key::outputs(node);
  if (!several) {
    const std::optional<Node> expected = key::expected(node);
    if (expected && !key::output(node)) {
      const TensorType type = parse_tensor(*expected, "expected", files).type;
      if (is_quantised(type.dtype)) parse_written_dtype(key::dtype.in(*expected));
      return {{"output", type}};
    }
    return {{"output", parse_type(key::output.in(node))}};
  }
  if (key::output(node)) several->fail(R"(it does not go with "output"; remove one)");
  std::vector<Output> outputs;
  for (const auto& [name, given] : several->members()) {
    check_identifier(name, given);
    outputs.push_back({name, parse_type(given)});
  }
  if (outputs.empty()) several->fail("it is empty; give each output's dtype and shape by its name");
  return outputs;
}

void parse_expected(const Node& node, bool has_problem, UserFiles& files, Case& target) {
  const std::optional<Node> given = key::expected(node);
  const bool is_by_name = key::outputs(node).has_value();
  if (given && !has_problem && !is_by_name) parse_tensor(*given, "expected", files);
  if (!given || !has_problem) return;
  if (is_by_name) given->allow_only(names_of(target.problem.outputs), "output");
  check_each(target.problem.outputs, [&](const Output& output) {
    const Node tensor = is_by_name ? given->require(output.name, "its expected tensor") : *given;
    TensorSource expected = parse_tensor(tensor, "expected", files);
    if (expected.may_widen && output.type.dtype == DType::f32) expected.type.dtype = DType::f32;
    const TensorType stored = output.stored(f32_precision);
    if (expected.type != output.type && expected.type != stored)
      tensor.fail(fmt::format("it is {}, but {} gives {} here; correct it",
                              format_type(expected.type), target.op->name, format_type(stored)));
    target.expected.emplace(output.name, std::move(expected));
  });
}

}  // namespace vkdrift
