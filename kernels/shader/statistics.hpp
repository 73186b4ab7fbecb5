#pragma once

#include <cstddef>
#include "kernels/shader/compiler.hpp"

namespace vkdrift {

/// Counts in the text of the functions, however often they run.
struct SpirvStatistics {
  std::size_t instructions = 0;
  std::size_t arithmetic = 0;  ///< with logic, comparisons, conversions and built-in functions
  std::size_t divisions = 0;   ///< and remainders; they are arithmetic too
  std::size_t loads = 0;
  std::size_t stores = 0;
  std::size_t atomics = 0;
  std::size_t branches = 0;
  std::size_t loops = 0;
  std::size_t barriers = 0;
};

SpirvStatistics statistics_of(const Spirv& spirv);

}  // namespace vkdrift
