#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include "kernels/plan/plan.hpp"

namespace vkdrift {

// Each buffer lies between two guard zones. A write to them is a fault, and what is read from them
// spoils a result.

/// NaN spoils most results, but max and min may drop it.
enum class Poison : std::uint8_t { nan, highest, lowest };

struct Poisons {
  Poison zones = Poison::nan;
  Poison contents = Poison::nan;  ///< of scratch and output buffers
};

/// What a scratch or output buffer starts with.
std::uint32_t contents_word(DType dtype, Poison poison);

/// It differs between buffers, so that a copy from one zone into another shows.
std::uint32_t guard_word(DType dtype, BufferId buffer, Poison poison);

/// Elements are counted from the buffer's start, so those before it are negative.
struct StrayWrites {
  std::size_t count = 0;
  std::int64_t first = 0;

  /// Adds the elements of a zone that no longer repeat `word`. It starts `offset` bytes into the
  /// buffer.
  void scan(std::span<const std::byte> zone, std::int64_t offset, DType dtype, std::uint32_t word);
};

/// Repeats `word` over a zone that starts `offset` bytes into the buffer.
void fill_zone(std::span<std::byte> zone, std::int64_t offset, std::uint32_t word);

}  // namespace vkdrift
