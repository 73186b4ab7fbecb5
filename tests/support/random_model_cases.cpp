#include "tests/support/dice.hpp"

namespace vkdrift::test {
namespace {

std::size_t extent_of(Dice& dice, std::initializer_list<std::size_t> sizes) {
  return dice.chance(40) ? 0 : dice.one_of(sizes);
}

std::string normal(Dice& dice, const Shape& shape, std::string_view dtype = "f32") {
  return tensor_json(dtype, shape, dice.random(R"("dist": "normal")"));
}

}  // namespace

std::string random_cast(Dice& dice) {
  const Format& from = scalar_formats[dice.below(scalar_formats.size())];
  const Format& to = scalar_formats[dice.below(scalar_formats.size())];
  const std::string values = dice.random(R"("dist": "special")");
  return fmt::format(R"("inputs": {{"x": {}}}, "attrs": {{"to": "{}"}})",
                     tensor_json(from.name, dice.shape(3), values), to.name);
}

std::string random_rope(Dice& dice) {
  const std::size_t pairs = dice.one_of<std::size_t>({1, 3, 4, 8});
  const Shape x{extent_of(dice, {1, 2}), extent_of(dice, {1, 5}), extent_of(dice, {1, 19}),
                2 * pairs + dice.one_of<std::size_t>({0, 0, 1, 4})};
  Shape places = dice.chance(2) ? Shape{x[2]} : Shape{x[0], x[2]};
  std::string inputs = R"("x": )" + dice.summable("f32", x);
  if (dice.chance(3)) {
    places.push_back(pairs);
    inputs += R"(, "cos": )" + normal(dice, places);
    inputs += R"(, "sin": )" + normal(dice, places);
  } else {
    inputs += R"(, "positions": )" +
              tensor_json("i32", places, dice.random(R"("low": -9, "high": 100000)"));
  }
  return fmt::format(R"("inputs": {{{}}}, "attrs": {{"rotary_dim": {}, "interleaved": {}}})",
                     inputs, 2 * pairs, dice.chance(2));
}

std::string random_attention(Dice& dice) {
  const Shape k{extent_of(dice, {1, 2}), dice.one_of<std::size_t>({1, 2}),
                extent_of(dice, {1, 6, 67, 300}), dice.one_of<std::size_t>({1, 7, 8})};
  const Shape q{k[0], k[1] * dice.one_of<std::size_t>({1, 3}), extent_of(dice, {1, 2, 13}), k[3]};
  const auto any = [&](const Shape& shape) {
    return dice.chance(6) ? dice.summable("f32", shape)
                          : normal(dice, shape, dice.one_of({"f32", "f32", "f16", "bf16"}));
  };
  std::string inputs = R"("q": )" + any(q);
  inputs += R"(, "k": )" + any(k);
  inputs += R"(, "v": )" + any({k[0], k[1], k[2], extent_of(dice, {1, 8, 13})});
  if (dice.chance(2)) {
    const Shape mask = dice.broadcastable({q[0], q[1], q[2], k[2]});
    inputs += R"(, "mask": )" + dice.summable(dice.chance(2) ? "bool" : "f32", mask);
  }
  const char* scale = dice.one_of({"", "", R"(, "scale": 9)", R"(, "scale": -0.001)"});
  return fmt::format(R"("inputs": {{{}}}, "attrs": {{"causal": "{}"{}}})", inputs,
                     dice.one_of({"none", "top-left", "bottom-right"}), scale);
}

std::string random_conv(Dice& dice) {
  const bool is_depthwise = dice.chance(3);
  const std::size_t groups = dice.one_of<std::size_t>({1, 1, 3});
  Shape w{groups * (is_depthwise ? 1 : extent_of(dice, {1, 4, 13})),
          is_depthwise ? 1 : extent_of(dice, {1, 3, 8}), 1 + dice.below(3), 1 + dice.below(3)};
  Shape x{extent_of(dice, {1, 2}), groups * w[1], 5 + dice.below(4), 5 + dice.below(8)};
  const bool channels_last = dice.chance(2);
  for (Shape* shape : {&x, &w}) {
    if (channels_last) std::rotate(shape->begin() + 1, shape->begin() + 2, shape->end());
  }
  const auto pair = [&](std::size_t least) {
    return format_shape({least + dice.below(2), least + dice.below(2)});
  };
  std::string members = R"("inputs": {"x": )" + dice.summable("f32", x);
  members += R"(, "w": )" + dice.summable("f32", w);
  if (dice.chance(2)) members += R"(, "bias": )" + normal(dice, {w[0]});
  members += R"(}, "attrs": {"strides": )" + pair(1);
  members += R"(, "dilations": )" + pair(1);
  members += R"(, "paddings": [)" + pair(0);
  members += ", " + pair(1);
  return members + fmt::format(R"(], "groups": {}, "layout": "{}", "activation": "{}"}})", groups,
                               channels_last ? "nhwc" : "nchw", dice.one_of({"none", "relu6"}));
}

std::string random_quantised_matmul(Dice& dice) {
  const std::size_t k = 32 * extent_of(dice, {1, 3, 67});
  const std::string a =
      dice.summable("f32", {dice.one_of<std::size_t>({1, 2}), extent_of(dice, {1, 3}), k});
  const Shape b{extent_of(dice, {1, 6, 13}), k};
  return fmt::format(R"("inputs": {{"a": {}, "b": {}}}, "attrs": {{"transpose_b": true}})", a,
                     normal(dice, b, dice.chance(2) ? "q4_0" : "q8_0"));
}

}  // namespace vkdrift::test
