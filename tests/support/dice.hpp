#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "tests/support/cases.hpp"

namespace vkdrift::test {

/// Draws the parts of a random case.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }
  bool chance(std::size_t one_in) { return below(one_in) == 0; }

  template <typename T>
  T one_of(std::initializer_list<T> options) {
    return std::data(options)[below(options.size())];
  }

  std::string_view dtype() {
    return one_of<std::string_view>({"f32", "f32", "f32", "i32", "bool"});
  }

  /// Mostly small and odd, sometimes empty, with one long axis now and then.
  Shape shape(std::size_t highest_rank, std::size_t most_elements = 6000) {
    Shape extents(chance(2) ? below(4) : below(highest_rank + 1));
    std::size_t count = 1;
    for (std::size_t& extent : extents) {
      extent = chance(4) ? one_of<std::size_t>({8, 31, 64, 131, 1031}) : 1 + below(5);
      if (count * extent > most_elements) extent = 1;
      count *= extent;
    }
    shuffle(extents);
    if (!extents.empty() && chance(16)) extents[below(extents.size())] = 0;
    return extents;
  }

  /// Unlike std::shuffle, the same with every standard library.
  void shuffle(Shape& extents) {
    for (std::size_t i = extents.size(); i > 1; --i) std::swap(extents[i - 1], extents[below(i)]);
  }

  Shape broadcastable(Shape own) {
    if (chance(2)) return own;
    for (std::size_t& extent : own) extent = chance(3) ? 1 : extent;
    own.erase(own.begin(), own.begin() + static_cast<std::ptrdiff_t>(below(own.size() + 2) / 2));
    return own;
  }

  /// Counted from the front or from the end.
  std::int64_t either_name(std::size_t axis, const Shape& shape) {
    return static_cast<std::int64_t>(chance(2) ? axis : axis - shape.size());
  }

  std::string setting(const Parameter& parameter) {
    if (!parameter.choices.empty())
      return fmt::format(R"("{}")", parameter.choices[below(parameter.choices.size())]);
    // More would not fit in shared memory.
    if (parameter.name == "rows") return std::to_string(one_of({1, 3, 7}));
    if (parameter.name.starts_with("block_")) return chance(2) ? "4" : "8";
    if (parameter.low > 1)
      return std::to_string(std::min(one_of<std::int64_t>({8, 16, 24}), parameter.high));
    return std::to_string(std::min(one_of<std::int64_t>({1, 3, 20, 64}), parameter.high));
  }

  /// Values for which no order of a reduction overflows.
  std::string terms(std::string_view op, const Shape& shape) {
    const std::string_view type = dtype();
    if (type == "f32" && op == "sum") return summable(type, shape);
    if (type == "f32" && op == "prod")
      return tensor_json(type, shape, random(R"("low": 0.97, "high": 1.03)"));
    // Unlike floats, integers are not narrowed on the way in, so large ones overflow half stages.
    const bool narrow = type == "i32" && op == "mean";
    return tensor_json(type, shape,
                       narrow ? random(R"("low": -60000, "high": 60000)") : any_values(type));
  }

  std::string random(std::string_view members) {
    return fmt::format(R"("random": {{{}, "seed": {}}})", members, below(1000000));
  }

  template <typename Values>
  static std::string data(const Values& values) {
    return fmt::format(R"("data": [{}])", fmt::join(values, ", "));
  }

  std::string any_values(std::string_view dtype) {
    if (chance(2)) return random(R"("dist": "special")");
    if (dtype == "f32" && chance(3))
      return random(R"("dist": "log-uniform", "low": 1e-4, "high": 1e4)");
    return random(R"("dist": "normal", "std": 6)");
  }

  /// With NaN and infinities, but no finite value so large that the order of a sum would decide
  /// whether it overflows.
  std::string summable(std::string_view dtype, const Shape& shape) {
    if (dtype != "f32") return tensor_json(dtype, shape, any_values(dtype));
    if (chance(2)) return tensor_json(dtype, shape, random(R"("dist": "normal")"));
    std::vector<std::string_view> values(element_count(shape));
    for (std::string_view& value : values) {
      value = chance(20) ? one_of<std::string_view>({R"("nan")", R"("inf")", R"("-inf")"})
                         : one_of<std::string_view>({"0", "-0.0", "1e-40", "6e-8", "0.1", "-3"});
    }
    return tensor_json(dtype, shape, data(values));
  }

 private:
  std::mt19937_64 engine_;
};

// A case's "inputs" and "attrs" for the ops of models.
std::string random_cast(Dice& dice);
std::string random_rope(Dice& dice);
std::string random_attention(Dice& dice);
std::string random_conv(Dice& dice);
std::string random_quantised_matmul(Dice& dice);

}  // namespace vkdrift::test
