#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include "kernels/plan/plan.hpp"

namespace vkdrift {

// Each allocation lies between two guard zones. A write to them is a fault, and what is read from
// them spoils a result.

constexpr std::size_t word_size = 4;

/// NaN spoils most results, but max and min may drop it.
enum class Poison : std::uint8_t { nan, highest, lowest };

struct Poisons {
  Poison zones = Poison::nan;
  Poison contents = Poison::nan;  ///< of scratch and output views
};

/// What a scratch or output view starts with.
std::uint32_t contents_word(DType dtype, Poison poison);

/// It differs between allocations, so that a copy from one zone into another shows.
std::uint32_t guard_word(DType dtype, AllocationId allocation, Poison poison);

/// Elements are counted from the allocation's start, so those before it are negative.
struct StrayWrites {
  std::size_t count = 0;
  std::int64_t first = 0;

  /// Adds the elements of a zone that no longer repeat `word`. It starts `offset` bytes into the
  /// allocation.
  void scan(std::span<const std::byte> zone, std::int64_t offset, DType dtype, std::uint32_t word);
};

/// Repeats `word` over a zone that starts `offset` bytes into the allocation.
void fill_zone(std::span<std::byte> zone, std::int64_t offset, std::uint32_t word);

}  // namespace vkdrift
