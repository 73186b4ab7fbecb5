#pragma once

#include <cstddef>

namespace vkdrift {

/// The bytes of the largest cache that one core sees.
std::size_t last_level_cache_size();

}  // namespace vkdrift
