#pragma once

#include <cstddef>
#include <string_view>

namespace vkdrift {

/// With `streams` it writes past the caches, and `results` must start a cache line.
using ArrayFunction = void (*)(const float* x, float* results, std::size_t count, bool streams);

/// A UnaryFormula by its name, in the processor's widest vectors.
ArrayFunction vector_function(std::string_view name);

}  // namespace vkdrift
