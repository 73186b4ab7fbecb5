#pragma once

#include <cstddef>
#include <string>

namespace vkdrift {

std::string cpu_name();

/// The processors that this process may use.
std::size_t available_threads();

/// The bytes of the largest cache that one core sees.
std::size_t last_level_cache_size();

}  // namespace vkdrift
