#pragma once

#include <string>
#include "kernels/plan/behaviours.hpp"
#include "kernels/plan/dispatch.hpp"
#include "kernels/shader/compiler.hpp"
#include "kernels/shader/reflection.hpp"

namespace vkdrift {

/// Makes the specialisation constants' values their defaults.
Spirv with_defaults(const Spirv& spirv, const std::vector<SpecConstant>& constants);

/// With specialisation constants fixed at their defaults, and expressions of them worked out.
Spirv frozen(const Spirv& spirv);

/// With calls inlined and local variables turned into values, and arithmetic left as it is.
Spirv flattened(const Spirv& spirv);

/// As `spirv-opt -O` leaves it once it is frozen.
Spirv optimised(const Spirv& spirv);

std::string disassemble(const Spirv& spirv);
/// "OpImageGather", for an opcode of a module that has been validated.
std::string opcode_name(std::uint32_t opcode);

/// A module that shows these behaviours on any device. Its interface stays as it is.
Spirv imitating(const Spirv& spirv, Behaviours behaviours);

/// With each group's decorations on its targets themselves.
Spirv ungrouped(const Spirv& spirv);

/// An execution mode of SPV_KHR_float_controls, for one width.
struct FloatControl {
  std::uint32_t mode;
  std::uint32_t width;
};
/// For a module with one entry point. One without floats stays as it is.
Spirv with_float_controls(const Spirv& spirv, const std::vector<FloatControl>& controls);

}  // namespace vkdrift
