#pragma once

#include <cstdint>

#include "kernels/plan/dispatch.hpp"
#include "kernels/shader/reflection.hpp"

// Rewrites that make a shader's stray accesses show. A driver may drop a write outside a
// descriptor's range or an image, and read zeros there.

namespace vkdrift {

/// What a module allows.
struct Guarding {
  /// False where a storage block's type also lays out something else, which cannot move with it.
  bool can_move_members = true;
  /// The back zone must be a multiple of this, for `length()` to come out the same.
  std::size_t length_unit = 1;
};

Guarding guarding_of(const Spirv& spirv);

/// Bytes on either side of a storage buffer's contents, within its descriptor's range.
struct GuardZones {
  std::uint32_t front = 0;
  std::uint32_t back = 0;
  /// If not 0, each image has a guard buffer in its set, at its own binding plus this.
  std::uint32_t image_guards = 0;
  bool poisons_shared_memory = false;
  auto operator<=>(const GuardZones&) const = default;
};

/// Moves every storage block's members past the front zone, and takes the back zone off `length()`.
/// The shader then sees its buffers as if there were none.
Spirv with_guard_zones(const Spirv& spirv, GuardZones zones);

/// The words of an image's guard buffer.
enum ImageGuardWord : std::uint8_t {
  stray_write_word,
  stray_read_word,
  ignored_word,
  image_guard_words
};

/// A write outside an image changes one word of its guard buffer, and a read there gives another.
Spirv with_image_guards(const Spirv& spirv, std::uint32_t first_binding);

/// Each workgroup starts by filling its shared variables with NaN, or with integers of such bits,
/// so that it cannot lean on what an earlier one left there. It adds no loop, since some drivers
/// count those.
Spirv with_poisoned_shared_memory(const Spirv& spirv, const ShaderInterface& interface);

}  // namespace vkdrift
