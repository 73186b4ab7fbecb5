#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "kernels/tensor/precision.hpp"
#include "kernels/tensor/tensor.hpp"

namespace vkdrift {

using Integers = std::vector<std::int64_t>;
/// A choice is held as its place among the attribute's choices.
using AttrValue = std::variant<bool, std::int64_t, double, Integers>;

struct Output {
  std::string name;
  TensorType type;              ///< as the op gives it
  std::optional<DType> format;  ///< that it is stored in, whatever the precision

  [[nodiscard]] TensorType stored(const Precision& precision) const {
    return {format.value_or(precision.stored(type.dtype)), type.shape};
  }
};

/// One use of an op: all about it but the values. Dtypes are a config's, before a Precision.
struct Problem {
  std::map<std::string, TensorType, std::less<>> inputs;
  std::map<std::string, AttrValue, std::less<>> attrs;
  std::vector<Output> outputs;

  /// The first, which for an op of the catalog is the only one.
  [[nodiscard]] const TensorType& output() const { return outputs.at(0).type; }

  [[nodiscard]] bool inputs_fit(const Precision& precision) const {
    return std::ranges::all_of(
        inputs, [&](const auto& input) { return precision.holds(input.second.dtype); });
  }

  /// Forgets the outputs' own formats, and returns the precision that is left before that last
  /// rounding. Half storage without half arithmetic then narrows only the inputs.
  Precision drop_formats(const Precision& precision) {
    for (Output& one : outputs) one.format.reset();
    if (precision.arithmetic != DType::f32) return precision;
    for (auto& input : inputs) input.second.dtype = precision.stored(input.second.dtype);
    return f32_precision;
  }

  /// Null for an attribute that was not given.
  template <typename T>
  [[nodiscard]] const T* attr(std::string_view name) const {
    const auto found = attrs.find(name);
    return found == attrs.end() ? nullptr : &std::get<T>(found->second);
  }

  /// An integer or a choice, or 0 for one that was not given.
  [[nodiscard]] std::int64_t integer(std::string_view name) const {
    const auto* value = attr<std::int64_t>(name);
    return value != nullptr ? *value : 0;
  }

  [[nodiscard]] double real(std::string_view name, double absent) const {
    const auto* value = attr<double>(name);
    return value != nullptr ? *value : absent;
  }

  [[nodiscard]] bool flag(std::string_view name) const {
    const bool* value = attr<bool>(name);
    return value != nullptr && *value;
  }
};

/// The message gives the cause and the cure.
class InvalidProblem : public std::runtime_error {
 public:
  /// `place` lies within a case, as "inputs.b" and "attrs.axis" do.
  InvalidProblem(std::string place, const std::string& message)
      : std::runtime_error(message), place_(std::move(place)) {}

  [[nodiscard]] const std::string& place() const { return place_; }

 private:
  std::string place_;
};

/// The shape of an input with four axes, which `axes` names. Throws InvalidProblem.
inline const Shape& four_axes_of(const Problem& problem, const std::string& name,
                                 const std::string& axes) {
  const Shape& shape = problem.inputs.at(name).shape;
  if (shape.size() != 4)
    throw InvalidProblem("inputs." + name,
                         "its shape is " + format_shape(shape) + "; give it four axes, " + axes);
  return shape;
}

}  // namespace vkdrift
