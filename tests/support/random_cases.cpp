#include "tests/support/random_cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>
#include <stdexcept>
#include <vector>

#include "tests/support/cases.hpp"

namespace vkdrift::test {
namespace {

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : engine_(seed) {}

  std::string binary() {
    const Shape result = shape(max_rank);
    const auto operand = [&](std::string_view dtype) {
      Shape own = result;
      if (chance(2)) {
        for (std::size_t& extent : own) extent = chance(3) ? 1 : extent;
        own.erase(own.begin(),
                  own.begin() + static_cast<std::ptrdiff_t>(below(own.size() + 1) / 2));
      }
      return tensor_json(dtype, own, any_values(dtype));
    };
    const std::string_view first = dtype();
    const std::string a = operand(first);
    const std::string b = operand(chance(4) ? dtype() : first);
    return fmt::format(R"("inputs": {{"a": {}, "b": {}}})", a, b);
  }

  std::string reduction() {
    const Shape x = shape(6);
    std::vector<std::int64_t> axes;
    for (std::size_t axis = 0; axis < x.size(); ++axis) {
      if (chance(2)) axes.push_back(static_cast<std::int64_t>(chance(2) ? axis : axis - x.size()));
    }
    const std::string axis =
        chance(4) ? "" : fmt::format(R"("axis": [{}], )", fmt::join(axes, ", "));
    const std::string_view type = dtype();
    // Unlike floats, integers are not narrowed on the way in, so large ones overflow half stages.
    const std::string tensor = tensor_json(
        type, x, type == "i32" ? random(R"("low": -60000, "high": 60000)") : any_values(type));
    return fmt::format(R"("inputs": {{"x": {}}}, "attrs": {{{}"keep_dims": {}}})", tensor, axis,
                       chance(2));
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

 private:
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
  Shape shape(std::size_t highest_rank) {
    constexpr std::size_t most_elements = 6000;
    Shape extents(chance(2) ? below(4) : below(highest_rank + 1));
    std::size_t count = 1;
    for (std::size_t& extent : extents) {
      extent = chance(4) ? one_of<std::size_t>({8, 31, 64, 131, 1031}) : 1 + below(5);
      if (count * extent > most_elements) extent = 1;
      count *= extent;
    }
    for (std::size_t i = extents.size(); i > 1; --i) std::swap(extents[i - 1], extents[below(i)]);
    if (!extents.empty() && chance(16)) extents[below(extents.size())] = 0;
    return extents;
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

  std::mt19937_64 engine_;
};

std::string members_for(const Op& op, Generator generator) {
  if (find_named(op.inputs, "b") != nullptr) return generator.binary();
  if (find_named(op.attrs, "keep_dims") != nullptr) return generator.reduction();
  if (find_named(op.inputs, "indices") != nullptr) {
    return generator.scatter(find_named(op.inputs, "default") != nullptr);
  }
  throw std::logic_error(fmt::format("no generator of cases for {}", op.name));
}

}  // namespace

std::string random_case(const Op& op, std::uint64_t seed) {
  return fmt::format(R"("op": "{}", {})", op.name, members_for(op, Generator(seed)));
}

}  // namespace vkdrift::test
