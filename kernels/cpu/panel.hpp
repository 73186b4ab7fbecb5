#pragma once

#include <cstddef>
#include <cstring>
#include <memory>

#include "kernels/cpu/blocks.hpp"

namespace vkdrift {

/// A panel's rows have room for whole strips, each two of the widest vectors.
constexpr std::size_t panel_strip = 32;

/// Where a matrix lies in a tensor.
struct MatrixPlace {
  std::size_t first;
  std::size_t row_stride;
  std::size_t column_stride;
};

/// A matrix of float or int32_t for a kernel to work on, which starts as zeros. Its rows are an odd
/// number of cache lines apart, so that a column spreads over all of a cache's sets.
template <typename T>
class Panel {
 public:
  Panel(std::size_t rows, std::size_t columns)
      : stride_(round_up(columns, panel_strip) + 64 / sizeof(T)),
        memory_(allocate_bytes(rows * stride_ * sizeof(T))) {
    std::fill_n((*this)[0], rows * stride_, T{});
  }

  [[nodiscard]] std::size_t stride() const { return stride_; }
  T* operator[](std::size_t row) const {
    return reinterpret_cast<T*>(memory_.get()) + row * stride_;
  }

  /// Into its top left corner.
  void load(const Tensor& tensor, MatrixPlace place, std::size_t rows, std::size_t columns) {
    if (place.row_stride == 1 && place.column_stride > 1 && rows >= 4)
      return load_transposed(tensor, place, rows, columns);
    for (std::size_t row = 0; row < rows; ++row)
      copy_run(tensor, place.first + row * place.row_stride, place.column_stride, columns,
               (*this)[row]);
  }

 private:
  void load_transposed(const Tensor& tensor, MatrixPlace place, std::size_t rows,
                       std::size_t columns) {
    constexpr std::size_t side = 16;
    constexpr std::size_t length = 256;
    alignas(64) std::array<T, side * length> spare;
    for (std::size_t column = 0; column < columns; column += side) {
      for (std::size_t row = 0; row < rows; row += length) {
        const std::size_t runs = std::min(side, columns - column);
        const std::size_t count = std::min(length, rows - row);
        for (std::size_t i = 0; i < runs; ++i)
          copy_run(tensor, place.first + (column + i) * place.column_stride + row, 1, count,
                   &spare[i * count]);
        transpose_words(spare.data(), runs, count, (*this)[row] + column, stride_);
      }
    }
  }

  std::size_t stride_;
  std::shared_ptr<std::byte> memory_;
};

}  // namespace vkdrift
