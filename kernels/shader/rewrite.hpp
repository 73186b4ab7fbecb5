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

/// A module that shows these behaviours on any device. Its interface stays as it is.
Spirv imitating(const Spirv& spirv, Behaviours behaviours);

/// Bytes on either side of a storage buffer's contents, within its descriptor's range. Outside that
/// range a driver may drop writes and read zeros, which would hide them.
struct GuardZones {
  std::uint32_t front = 0;
  std::uint32_t back = 0;

  auto operator<=>(const GuardZones&) const = default;
};

/// Moves every storage block's members past the front zone, and takes the back zone off
/// `length()`. The shader then sees its buffers as if there were none.
Spirv with_guard_zones(const Spirv& spirv, GuardZones zones);

}  // namespace vkdrift
