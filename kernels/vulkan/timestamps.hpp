#pragma once

#include <cstdint>

namespace vkdrift {

/// The time between two stamps of a counter that has `valid_bits` and wraps to zero.
constexpr double elapsed_seconds(std::uint64_t start, std::uint64_t end, std::uint32_t valid_bits,
                                 double period_ns) {
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - valid_bits);
  return static_cast<double>((end - start) & mask) * period_ns * 1e-9;
}

}  // namespace vkdrift
