#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kernels/ops/problem.hpp"
#include "kernels/plan/builder.hpp"
#include "kernels/tensor/precision.hpp"

namespace vkdrift {

using Params = std::map<std::string, std::int64_t, std::less<>>;

/// A setting of a variant's shaders. The CPU has no use for it.
struct Parameter {
  std::string_view name;
  std::string_view summary;
  std::int64_t fallback = 0;
  std::int64_t low = 1;
  std::int64_t high = 1;
};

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

  [[nodiscard]] std::size_t param(const Parameter& parameter) const {
    return static_cast<std::size_t>(params.at(std::string(parameter.name)));
  }

  [[nodiscard]] TensorType stored(const TensorType& type) const {
    return {.dtype = precision.stored(type.dtype), .shape = type.shape};
  }

  /// Declares one of the op's inputs, or its output, in the storage format.
  BufferId add_input(PlanBuilder& plan, const std::string& name) const {
    return plan.input(name, stored(problem.inputs.at(name)));
  }
  BufferId add_output(PlanBuilder& plan) const { return plan.output(stored(problem.output)); }
};

struct Declined {
  std::string reason;
};

using PlanResult = std::variant<Plan, Declined>;

/// One way to compute an op, on both back ends.
struct Variant {
  std::string_view name;
  std::string_view summary;
  std::vector<Parameter> parameters;
  std::function<PlanResult(const PlanRequest&)> build;
  /// The only output dtype that the variant makes sense for, if there is one.
  std::optional<DType> only_for;

  [[nodiscard]] bool applies_to(const Problem& problem) const {
    return !only_for || *only_for == problem.output.dtype;
  }

  /// Builds the Plan, with the defaults for the parameters that the request leaves out.
  [[nodiscard]] PlanResult plan(PlanRequest request) const;
};

}  // namespace vkdrift
