#pragma once

#include <string>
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

}  // namespace vkdrift
