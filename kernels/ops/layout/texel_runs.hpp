#pragma once

#include <algorithm>
#include <cstddef>

#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/tensor/packed_layout.hpp"

namespace vkdrift {

/// Consecutive texels of one texel row, few enough for their lanes to fit a Block.
struct TexelRun {
  std::size_t first_texel;
  std::size_t texels;
  std::size_t top_left;  ///< the first lane's place in the dense tensor
  std::size_t columns;   ///< of the dense tensor
  std::size_t columns_left;
  bool has_bottom;

  [[nodiscard]] bool is_valid(std::size_t texel, std::size_t lane) const {
    return (lane < 2 || has_bottom) && 2 * texel + lane % 2 < columns_left;
  }

  [[nodiscard]] std::size_t element(std::size_t texel, std::size_t lane) const {
    return top_left + lane / 2 * columns + 2 * texel + lane % 2;
  }
};

/// Calls `function(run)` on the pool for runs that cover a packed tensor.
template <typename Function>
void for_each_texel_run(const PackedLayout& layout, ThreadPool& pool, Function function) {
  constexpr std::size_t longest = block_size / PackedLayout::lanes;
  const auto cover = [&](std::size_t begin, std::size_t end) {
    while (begin < end) {
      const std::size_t texel_row = begin / layout.texel_columns();
      const std::size_t texel_column = begin % layout.texel_columns();
      const std::size_t batch = texel_row / layout.texel_rows();
      const std::size_t row = texel_row % layout.texel_rows() * 2;
      const TexelRun run{
          .first_texel = begin,
          .texels = std::min({longest, end - begin, layout.texel_columns() - texel_column}),
          .top_left = (batch * layout.rows + row) * layout.columns + 2 * texel_column,
          .columns = layout.columns,
          .columns_left = layout.columns - 2 * texel_column,
          .has_bottom = row + 1 < layout.rows};
      function(run);
      begin += run.texels;
    }
  };
  pool.for_ranges(layout.texel_count(), task_size / PackedLayout::lanes, cover);
}

/// Calls `function(lane, element, is_valid)` with each lane's place in the packed and the dense
/// tensor.
template <typename Function>
void for_each_lane(const PackedLayout& layout, ThreadPool& pool, Function function) {
  for_each_texel_run(layout, pool, [&](const TexelRun& run) {
    for (std::size_t i = 0; i < run.texels; ++i) {
      for (std::size_t lane = 0; lane < PackedLayout::lanes; ++lane) {
        function((run.first_texel + i) * PackedLayout::lanes + lane, run.element(i, lane),
                 run.is_valid(i, lane));
      }
    }
  });
}

/// Sets each valid lane to `value_of(element)`, and the padding to zero.
template <typename Element, typename Function>
void fill_lanes(const PackedLayout& layout, ThreadPool& pool, Element* lanes, Function value_of) {
  for_each_lane(layout, pool, [=](std::size_t lane, std::size_t element, bool is_valid) {
    lanes[lane] = is_valid ? value_of(element) : Element{};
  });
}

}  // namespace vkdrift
