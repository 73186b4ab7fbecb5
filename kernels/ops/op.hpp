#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/ops/problem.hpp"
#include "kernels/ops/variant.hpp"
#include "kernels/tensor/reference.hpp"

namespace vkdrift {

struct InputSpec {
  std::string_view name;
  std::string_view summary;
  /// For an input in which not every value is legal. Throws InvalidProblem.
  std::function<void(const Problem&, const Tensor&)> check_values;
  bool optional = false;
};

enum class AttrKind : std::uint8_t {
  flag,
  integer,
  real,
  integers,  ///< a list, or one alone
  pairs,     ///< a list of pairs, kept as Integers
  choice
};

struct AttrSpec {
  std::string_view name;
  std::string_view summary;
  AttrKind kind = AttrKind::flag;
  bool required = false;
  std::span<const std::string_view> choices;
};

/// What a careful kernel reaches; or also the textbook formula, with all that Vulkan allows its
/// functions.
enum class AccuracyStandard : std::uint8_t { careful, vulkan };
inline constexpr std::array all_standards{AccuracyStandard::careful, AccuracyStandard::vulkan};

constexpr std::string_view name_of(AccuracyStandard standard) {
  return standard == AccuracyStandard::careful ? "careful" : "vulkan";
}

struct ReferenceRequest {
  const Problem& problem;
  Precision precision;
  /// In the storage format. They must outlive the Reference.
  const NamedTensors& inputs;
  ThreadPool& pool;
  std::size_t output = 0;  ///< its place among the op's
  AccuracyStandard standard = AccuracyStandard::careful;
  /// A variant's, through which the inputs have been.
  std::span<const Conversions::Input> conversions;

  /// Of the input's own, and those in which the variant binds it.
  [[nodiscard]] DType narrowest_format_of(const std::string& input) const {
    DType dtype = inputs.at(input).dtype();
    for (const Conversions::Input& one : conversions) {
      if (one.name == input && size_of(one.dtype) < size_of(dtype)) dtype = one.dtype;
    }
    return dtype;
  }
  [[nodiscard]] bool admits_vulkan() const { return standard == AccuracyStandard::vulkan; }
};

struct OutputSpec {
  std::string name = "output";
  std::function<TensorType(const Problem&)> infer;
  std::function<std::unique_ptr<Reference>(const ReferenceRequest&)> reference;
};

struct Op {
  std::string_view name;
  std::string_view summary;
  std::vector<InputSpec> inputs;
  std::vector<AttrSpec> attrs;
  /// A typical use, for showing shaders. It has no outputs yet.
  Problem example;
  std::vector<OutputSpec> outputs;
  std::vector<Variant> variants;
  /// Whether its bound depends on the AccuracyStandard.
  bool calls_functions = false;

  /// Completes a problem whose inputs and attributes fit the schema above. Throws InvalidProblem.
  void infer_outputs(Problem& problem) const {
    problem.outputs.clear();
    for (const OutputSpec& output : outputs)
      problem.outputs.push_back({output.name, output.infer(problem)});
  }
};

}  // namespace vkdrift
