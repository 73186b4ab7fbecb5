#pragma once

#include <span>
#include <string_view>
#include "kernels/ops/vulkan_math.hpp"

namespace vkdrift {

struct UnaryFormula {
  std::string_view name;  ///< the shaders' function is this after "op_"
  std::string_view summary;
  double (*exact)(double);
  float (*on_cpu)(float);
  double ulps;  ///< what a careful kernel reaches; see docs/accuracy.md
  bool has_builtin = false;
  /// The hazard that goes by way of an overflowing exp, if there is one.
  float (*from_exp)(float) = nullptr;
  /// The ULP that come on top of `ulps`, where an exponential magnifies its argument's roundings.
  double (*tail_ulps)(double) = nullptr;
  /// What the attribute `approximate` selects, if the op has it.
  const UnaryFormula* tanh_form = nullptr;
};

std::span<const UnaryFormula> unary_formulas();

/// As engines write the op, on the driver's functions.
using Textbook = Approximate (*)(const VulkanMath&, double);
Textbook textbook_formula(std::string_view name);

}  // namespace vkdrift
