#pragma once

#include <string>
#include "kernels/shader/compiler.hpp"
#include "kernels/shader/reflection.hpp"

namespace vkdrift {

/// Makes the specialisation constants' values their defaults.
Spirv with_defaults(const Spirv& spirv, const std::vector<SpecConstant>& constants);

/// As `spirv-opt -O` leaves it, with specialisation constants fixed at their defaults.
Spirv optimised(const Spirv& spirv);

std::string disassemble(const Spirv& spirv);

}  // namespace vkdrift
