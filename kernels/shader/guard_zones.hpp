#pragma once

#include "kernels/shader/compiler.hpp"

namespace vkdrift {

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
