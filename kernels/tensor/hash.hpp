#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace vkdrift {

/// XXH3 in 16 hex digits, as `xxhsum -H3` gives it.
std::string hash_of(std::span<const std::byte> bytes);

inline std::string hash_of(std::string_view text) {
  return hash_of(std::as_bytes(std::span(text)));
}

}  // namespace vkdrift
