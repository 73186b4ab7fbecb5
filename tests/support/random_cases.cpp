#include "tests/support/random_cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "tests/support/dice.hpp"

namespace vkdrift::test {
namespace {

class Generator : public Dice {
 public:
  using Dice::Dice;

  std::string binary() {
    const Shape result = shape(max_rank);
    const auto operand = [&](std::string_view dtype) {
      const Shape own = broadcastable(result);
      return tensor_json(dtype, own, any_values(dtype));
    };
    const std::string_view first = dtype();
    const std::string a = operand(first);
    const std::string b = operand(chance(4) ? dtype() : first);
    return fmt::format(R"("inputs": {{"a": {}, "b": {}}})", a, b);
  }

  std::string reduction(std::string_view op) {
    const Shape x = shape(6);
    std::vector<std::int64_t> axes;
    for (std::size_t axis = 0; axis < x.size(); ++axis) {
      if (chance(2)) axes.push_back(either_name(axis, x));
    }
    const std::string axis =
        chance(4) ? "" : fmt::format(R"("axis": [{}], )", fmt::join(axes, ", "));
    return fmt::format(R"("inputs": {{"x": {}}}, "attrs": {{{}"keep_dims": {}}})", terms(op, x),
                       axis, chance(2));
  }

  std::string unary() {
    const std::string_view type = dtype();
    return fmt::format(R"("inputs": {{"x": {}}})", tensor_json(type, shape(4), any_values(type)));
  }

  std::string gelu() {
    return unary() + (chance(2) ? R"(, "attrs": {"approximate": "tanh"})" : "");
  }

  std::string normalisation(const Op& op) {
    Shape x = shape(4);
    if (x.empty()) x.push_back(1);
    const std::string_view type = dtype();
    std::string inputs = R"("x": )" + tensor_json(type, x, any_values(type));
    if (op.inputs.size() == 1)
      return fmt::format(R"("inputs": {{{}}}, "attrs": {{"axis": {}}})", inputs,
                         either_name(below(x.size()), x));
    for (const InputSpec& optional : std::span(op.inputs).subspan(1)) {
      if (chance(2))
        inputs += fmt::format(R"(, "{}": {})", optional.name,
                              tensor_json("f32", {x.back()}, random(R"("dist": "normal")")));
    }
    return fmt::format(R"("inputs": {{{}}})", inputs);
  }

  std::string position() {
    Shape x = shape(6);
    if (x.empty()) x.push_back(1);
    const std::size_t axis = below(x.size());
    x[axis] = std::max<std::size_t>(x[axis], 1);
    const std::string_view type = dtype();
    const std::string ties = random(R"("low": 0, "high": 3)");
    return fmt::format(R"("inputs": {{"x": {}}}, "attrs": {{"axis": {}}})",
                       tensor_json(type, x, type == "i32" && chance(2) ? ties : any_values(type)),
                       either_name(axis, x));
  }

  std::string pad(bool is_gradient) {
    const Shape inside = shape(max_rank, 300);
    const std::size_t edge = below(2);
    Shape padded = inside;
    std::vector<std::string> paddings;
    for (std::size_t& extent : padded) {
      const std::size_t choices =
          element_count(padded) > 2000 ? 1 : std::max<std::size_t>(extent + edge, 1);
      const std::size_t before = below(choices);
      const std::size_t after = below(choices);
      paddings.push_back(fmt::format("[{}, {}]", before, after));
      extent += before + after;
    }
    const std::string_view type = dtype();
    return fmt::format(R"("inputs": {{{}}}, "attrs": {{"paddings": [{}], "mode": "{}"}})",
                       is_gradient ? R"("dy": )" + summable(type, padded)
                                   : R"("x": )" + tensor_json(type, inside, any_values(type)),
                       fmt::join(paddings, ", "), edge == 1 ? "symmetric" : "reflect");
  }

  std::string matmul() {
    const auto extent = [&] {
      return chance(24) ? 0 : one_of<std::size_t>({1, 2, 3, 4, 8, 13, 36, 67});
    };
    const std::size_t m = extent();
    const std::size_t n = extent();
    const std::size_t k = chance(6) ? one_of<std::size_t>({260, 263}) : extent();
    const Shape batch = shape(3, 6);
    const std::string_view type = dtype();
    const auto operand = [&](std::size_t rows, std::size_t columns, bool transposed) {
      Shape own = broadcastable(batch);
      own.insert(own.end(), {transposed ? columns : rows, transposed ? rows : columns});
      return summable(type, own);
    };
    const bool transpose_a = chance(3);
    const bool transpose_b = chance(3);
    std::string inputs = R"("a": )" + operand(m, k, transpose_a);
    inputs += R"(, "b": )" + operand(k, n, transpose_b);
    if (chance(2)) inputs += R"(, "bias": )" + summable(type, broadcastable({m, n}));
    return fmt::format(
        R"("inputs": {{{}}}, "attrs": {{"transpose_a": {}, "transpose_b": {}, "activation": "{}"}})",
        inputs, transpose_a, transpose_b, one_of({"none", "none", "relu", "relu6"}));
  }

  std::string reshape() {
    const Shape x = shape(5);
    Shape result = x;
    if (chance(2)) shuffle(result);
    if (result.size() > 1 && chance(2)) {
      result[1] *= result[0];
      result.erase(result.begin());
    }
    if (chance(3))
      result.insert(result.begin() + static_cast<std::ptrdiff_t>(below(result.size() + 1)), 1);
    const std::string_view type = dtype();
    return fmt::format(R"("inputs": {{"x": {}}}, "attrs": {{"shape": {}}})",
                       tensor_json(type, x, any_values(type)), format_shape(result));
  }

  /// Every variant, with some of its parameters drawn too.
  std::string variants(const Op& op) {
    std::vector<std::string> entries;
    for (const Variant& variant : op.variants) {
      if (!variant.runs_unnamed() || variant.suits != nullptr) continue;
      if (variant.only_for) return "";
      std::vector<std::string> params;
      for (const Parameter& parameter : variant.parameters) {
        // A half accumulator may rightly fail.
        if (parameter.name == "accumulator") continue;
        // The default block would not divide a drawn tile.
        if (!parameter.name.starts_with("block_") && chance(2)) continue;
        params.push_back(fmt::format(R"("{}": {})", parameter.name, setting(parameter)));
      }
      entries.push_back(fmt::format(R"({{"name": "{}", "params": {{{}}}}})", variant.name,
                                    fmt::join(params, ", ")));
    }
    return fmt::format(R"(, "variants": [{}])", fmt::join(entries, ", "));
  }

  std::string scatter(bool has_default) {
    Shape output(1 + below(4));
    for (std::size_t& extent : output) extent = 1 + below(7);
    const std::size_t rank = 1 + below(output.size());
    Shape list{one_of<std::size_t>({0, 1, 2, 7, 64, 301})};
    if (!has_default && chance(4)) list.push_back(3);
    if (rank == 1 && chance(6)) list.clear();

    std::vector<std::size_t> coordinates(element_count(list) * rank);
    for (std::size_t i = 0; i < coordinates.size(); ++i) coordinates[i] = below(output[i % rank]);
    Shape indices = list;
    if (rank > 1 || list.size() > 1 || (list.size() == 1 && chance(2))) indices.push_back(rank);
    std::string inputs = R"("indices": )" + tensor_json("i32", indices, data(coordinates));

    if (has_default) {
      inputs += R"(, "values": )" + summable(dtype(), chance(3) ? Shape{} : list);
      const std::string_view type = dtype();
      inputs += R"(, "default": )" + tensor_json(type, {}, any_values(type));
    } else {
      list.insert(list.end(), output.begin() + static_cast<std::ptrdiff_t>(rank), output.end());
      inputs += R"(, "updates": )" + summable(dtype(), list);
    }
    return fmt::format(R"("inputs": {{{}}}, "attrs": {{"shape": {}}})", inputs,
                       format_shape(output));
  }
};

std::string members_for(const Op& op, Generator& generator) {
  if (op.name == "matmul")
    return generator.chance(4) ? random_quantised_matmul(generator) : generator.matmul();
  if (op.name == "cast") return random_cast(generator);
  if (op.name == "rope") return random_rope(generator);
  if (op.name == "attention") return random_attention(generator);
  if (op.name == "conv2d") return random_conv(generator);
  if (op.name == "reshape") return generator.reshape();
  if (op.name.ends_with("softmax") || op.name.ends_with("_norm"))
    return generator.normalisation(op);
  if (op.inputs.size() == 1 && op.attrs.empty()) return generator.unary();
  if (op.name == "gelu") return generator.gelu();
  if (op.name.starts_with("arg_")) return generator.position();
  if (op.name.starts_with("mirror_pad")) return generator.pad(op.name.ends_with("_grad"));
  if (find_named(op.inputs, "b") != nullptr) return generator.binary();
  if (find_named(op.attrs, "keep_dims") != nullptr) return generator.reduction(op.name);
  if (find_named(op.inputs, "indices") != nullptr) {
    return generator.scatter(find_named(op.inputs, "default") != nullptr);
  }
  throw std::logic_error(fmt::format("no generator of cases for {}", op.name));
}

}  // namespace

std::string random_case(const Op& op, std::uint64_t seed) {
  Generator generator(seed);
  const std::string members = members_for(op, generator);
  return fmt::format(R"("op": "{}", {}{})", op.name, members,
                     seed % 2 == 1 ? generator.variants(op) : "");
}

}  // namespace vkdrift::test
