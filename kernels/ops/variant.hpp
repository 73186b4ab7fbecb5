#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kernels/ops/problem.hpp"
#include "kernels/plan/builder.hpp"
#include "kernels/plan/params.hpp"
#include "kernels/tensor/precision.hpp"

namespace vkdrift {

/// A setting of a variant: a number from `low` to `high`, or else one of `choices`.
struct Parameter {
  std::string_view name;
  std::string_view summary;
  std::int64_t fallback = 0;  ///< the default, or its place among the choices
  std::int64_t low = 1;
  std::int64_t high = 1;
  std::span<const std::string_view> choices;
  /// Most parameters tune shaders, and the CPU has no use for them.
  bool on_cpu = false;
  /// Whether `tune` varies it unasked.
  bool is_tuned = true;

  [[nodiscard]] ParamValue default_value() const {
    if (choices.empty()) return fallback;
    return std::string(choices[static_cast<std::size_t>(fallback)]);
  }
};

constexpr Parameter constants_parameter(ConstantForm fallback) {
  return {.name = "constants",
          .summary = "how workgroup and tile sizes reach the shader",
          .fallback = static_cast<std::int64_t>(fallback),
          .choices = constant_form_names,
          .is_tuned = false};
}

constexpr Parameter workgroup_size_parameter(std::int64_t fallback) {
  return {.name = "workgroup_size",
          .summary = "invocations per workgroup",
          .fallback = fallback,
          .high = 4096};
}

/// All that a Plan may depend on. There are no values in it.
struct PlanRequest {
  const Problem& problem;
  Precision precision;
  Params params;
  Limits limits;

  [[nodiscard]] bool has(const Parameter& parameter) const {
    return params.contains(std::string(parameter.name));
  }
  [[nodiscard]] std::size_t param(const Parameter& parameter) const {
    return static_cast<std::size_t>(std::get<std::int64_t>(params.at(std::string(parameter.name))));
  }

  /// `Enum` lists the parameter's choices in their order.
  template <typename Enum>
  [[nodiscard]] Enum choice(const Parameter& parameter) const {
    const auto& names = parameter.choices;
    const auto& name = std::get<std::string>(params.at(std::string(parameter.name)));
    return static_cast<Enum>(std::find(names.begin(), names.end(), name) - names.begin());
  }

  [[nodiscard]] TensorType stored(const TensorType& type) const {
    return {.dtype = precision.stored(type.dtype), .shape = type.shape};
  }

  /// Declares one of the op's inputs or outputs, in the storage format.
  ViewId add_input(PlanBuilder& plan, const std::string& name) const {
    return plan.input(name, stored(problem.inputs.at(name)));
  }
  /// A scalar stands in for an input that was not given.
  ViewId add_optional(PlanBuilder& plan, const std::string& name, double absent) const {
    return problem.inputs.contains(name) ? add_input(plan, name)
                                         : plan.constant(name, DType::f32, absent);
  }
  ViewId add_output(PlanBuilder& plan, std::size_t index = 0) const {
    return plan.output(problem.outputs.at(index).stored(precision), problem.outputs[index].name);
  }
};

struct Declined {
  std::string reason;
};

/// Why the CPU has no row for a hazard that lies in a driver.
inline Declined no_driver() { return {"it shows a driver's function, and the CPU has no driver"}; }

using PlanResult = std::variant<Plan, Declined>;

/// One way to compute an op, on both back ends.
struct Variant {
  std::string_view name;
  std::string_view summary;
  std::vector<Parameter> parameters;
  std::function<PlanResult(const PlanRequest&)> build;
  /// The only output dtype that the variant makes sense for, if there is one.
  std::optional<DType> only_for;
  /// A user's shaders, which have no CPU side.
  bool is_own = false;
  /// Whether its floats are summed in the order in which threads happen to arrive.
  bool is_order_dependent = false;
  /// It shows a known mistake.
  bool is_hazard = false;
  /// Most devices and precisions would skip it.
  bool is_special = false;
  /// Most kernels compute in i32, which cannot hold a u32.
  bool takes_unsigned = false;
  /// The problems on which it runs unnamed, if it is made for some only.
  bool (*suits)(const Problem&) = nullptr;
  /// In place of the op's.
  std::optional<Problem> example;

  [[nodiscard]] bool runs_unnamed() const { return !is_hazard && !is_special; }

  [[nodiscard]] bool applies_to(const Problem& problem) const {
    return (!only_for || *only_for == problem.output().dtype) &&
           (suits == nullptr || suits(problem));
  }

  /// Builds the Plan, with the defaults for the parameters that the request leaves out.
  [[nodiscard]] PlanResult plan(PlanRequest request) const;
};

}  // namespace vkdrift
