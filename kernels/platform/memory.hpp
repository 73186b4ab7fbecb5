#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace vkdrift {

/// "3.0 GiB of memory, above the limit of 2.0 GiB (ulimit -v)", or nothing if the process may have
/// that much. The limit is VKDRIFT_MEMORY_MIB, or else the least of the machine's, the control
/// group's and the process's own.
std::optional<std::string> why_beyond_memory(std::size_t bytes);

/// Aligned to a cache line, and on huge pages if it is large. Release it with std::free.
std::byte* allocate_aligned(std::size_t size);

}  // namespace vkdrift
