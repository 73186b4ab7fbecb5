#pragma once

#include <array>
#include <cstdint>

#include "kernels/cpu/blocks.hpp"
#include "kernels/ops/reduce/kernels.hpp"

namespace vkdrift {

// The folds of shaders/reduce/ on many independent lanes at once, for float and int32_t.

constexpr std::int32_t worst_key = INT32_MIN;
constexpr std::int32_t best_key = INT32_MAX;

/// Each fold uses one or two of the arrays.
template <typename T>
struct FoldLanes {
  Block<T> totals;
  Block<T> errors;
  Block<std::int32_t> keys;
  Block<std::int32_t> steps;
};

/// Four terms for each of `width` lanes, `groups` times over. Each group lies `group_stride`
/// elements and four rows of steps after the last.
template <typename T>
struct FourRows {
  std::array<const T*, 4> rows;
  std::size_t width;
  std::size_t first_step;
  std::size_t steps_per_row;
  std::size_t groups = 1;
  std::size_t group_stride = 0;
  /// How far past its terms lie those that should be fetched meanwhile.
  std::size_t ahead = 0;
};

void absorb(const Stage& stage, const FourRows<float>& terms, FoldLanes<float>& lanes);
void absorb(const Stage& stage, const FourRows<std::int32_t>& terms,
            FoldLanes<std::int32_t>& lanes);

/// Folds `width` lanes into the first, by halving.
void merge_lanes(const Stage& stage, std::size_t width, FoldLanes<float>& lanes);
void merge_lanes(const Stage& stage, std::size_t width, FoldLanes<std::int32_t>& lanes);

}  // namespace vkdrift
