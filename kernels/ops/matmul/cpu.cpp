#include "kernels/ops/matmul/kernels.hpp"

#include <atomic>
#include <cmath>

#include "kernels/cpu/arithmetic.hpp"
#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/matmul/cpu_panels.hpp"
#include "kernels/ops/matmul/integer_dot.hpp"

namespace vkdrift {
namespace {

/// Some of the terms of a rectangle of one product's results.
struct Piece {
  std::size_t batch;
  std::size_t row;
  std::size_t rows;
  std::size_t column;
  std::size_t columns;
  std::size_t first_k;
  std::size_t end_k;
};

/// Computes pieces of a pass. `results` are its bindings from the result or the totals on.
template <typename Math>
class Multiplier {
 public:
  using T = typename Math::Value;

  Multiplier(const MatmulTask& task, Tensors tensors, Tensors results)
      : task_(task), geometry_(task.geometry), tensors_(tensors), results_(results) {}

  void multiply(const Piece& piece) {
    const Summation summation = task_.mapping.on_cpu;
    if (task_.has_integer_a) return for_each_element(piece, &Multiplier::integer_sum);
    if (summation == Summation::serial) return for_each_element(piece, &Multiplier::serial_sum);
    if (summation == Summation::lanes) return for_each_element(piece, &Multiplier::lanes_sum);
    multiply_in_panels(piece);
  }

  void finish(const Piece& piece) {
    for (std::size_t row = piece.row; row < piece.row + piece.rows; ++row) {
      const std::size_t first = (piece.batch * geometry_.m + row) * geometry_.n + piece.column;
      emit(piece, row, tensors_[0]->template data<T>() + first);
    }
  }

 private:
  /// Copies `count` elements that are `stride` apart, in the accumulator's format.
  static void gather(const Tensor& tensor, std::size_t first, std::size_t stride, std::size_t count,
                     T* target) {
    if (stride == 1) {
      const T* values = load_block(tensor, first, count, target);
      if (values != target) std::copy_n(values, count, target);
    } else {
      for (std::size_t i = 0; i < count; ++i) target[i] = tensor.get<T>(first + i * stride);
    }
    if (Math::is_half && tensor.dtype() != DType::f16)
      std::transform(target, target + count, target, Math::round);
  }

  void gather_a(const Piece& piece, std::size_t row, std::size_t k, std::size_t count,
                T* target) const {
    gather(*tensors_[0], geometry_.a.offset(piece.batch, row, k), geometry_.a.column_stride, count,
           target);
  }

  /// Calls `use(a, b, count)` with the factors of one element, a block at a time.
  template <typename Use>
  void for_each_factors(const Piece& piece, std::size_t row, std::size_t column, Use use) const {
    Block<T> a;
    Block<T> b;
    for_each_block(piece.first_k, piece.end_k, [&](std::size_t k, std::size_t count) {
      gather_a(piece, row, k, count, a.data());
      gather(*tensors_[1], geometry_.b.offset(piece.batch, k, column), geometry_.b.row_stride,
             count, b.data());
      use(a.data(), b.data(), count);
    });
  }

  [[nodiscard]] T serial_sum(const Piece& piece, std::size_t row, std::size_t column) const {
    T sum = 0;
    for_each_factors(piece, row, column, [&](const T* a, const T* b, std::size_t count) {
      for (std::size_t i = 0; i < count; ++i) sum = Math::plus(sum, Math::times(a[i], b[i]));
    });
    return sum;
  }

  [[nodiscard]] T lanes_sum(const Piece& piece, std::size_t row, std::size_t column) const {
    constexpr std::size_t width = 128;
    std::array<T, width> lanes{};
    for_each_factors(piece, row, column, [&](const T* a, const T* b, std::size_t count) {
      for (std::size_t i = 0; i < count; i += width)
        multiply_lanes(a + i, b + i, std::min(width, count - i), Math::is_half, lanes.data());
    });
    for (std::size_t kept = width / 2; kept > 0; kept /= 2) {
      for (std::size_t i = 0; i < kept; ++i) lanes[i] = Math::plus(lanes[i], lanes[i + kept]);
    }
    return lanes[0];
  }

  [[nodiscard]] T integer_sum(const Piece& piece, std::size_t row, std::size_t column) const {
    return static_cast<T>(integer_dot(
        *tensors_[0], geometry_.a.offset(piece.batch, row, piece.first_k), *tensors_[1],
        geometry_.b.offset(piece.batch, piece.first_k, column), piece.end_k - piece.first_k));
  }

  template <typename Sum>
  void for_each_element(const Piece& piece, Sum sum) {
    sums_.resize(piece.columns);
    for (std::size_t row = piece.row; row < piece.row + piece.rows; ++row) {
      for (std::size_t j = 0; j < piece.columns; ++j)
        sums_[j] = (this->*sum)(piece, row, piece.column + j);
      emit(piece, row, sums_.data());
    }
  }

  void copy_panels(const Piece& piece, std::size_t k, std::size_t terms) {
    for (std::size_t i = 0; i < piece.rows; ++i)
      gather_a(piece, piece.row + i, k, terms, &a_[i * terms]);
    const MatrixView& view = geometry_.b;
    const std::size_t corner = view.offset(piece.batch, k, piece.column);
    for (std::size_t i = 0; i < terms; ++i) {
      for (std::size_t j = 0; j < piece.columns; j += panel_strip) {
        gather(*tensors_[1], corner + i * view.row_stride + j * view.column_stride,
               view.column_stride, std::min(panel_strip, piece.columns - j),
               &b_[j * terms + i * panel_strip]);
      }
    }
  }

  void multiply_in_panels(const Piece& piece) {
    const std::size_t depth = std::min<std::size_t>(piece.end_k - piece.first_k, 256);
    const std::size_t width = round_up(piece.columns, panel_strip);
    a_.resize(piece.rows * depth);
    b_.resize(depth * width);
    sums_.assign(piece.rows * width, T{});
    for (std::size_t k = piece.first_k; k < piece.end_k; k += depth) {
      const std::size_t terms = std::min(depth, piece.end_k - k);
      copy_panels(piece, k, terms);
      multiply_panels({.a = a_.data(),
                       .b = b_.data(),
                       .sums = sums_.data(),
                       .rows = piece.rows,
                       .strips = width / panel_strip,
                       .terms = terms,
                       .in_half = Math::is_half,
                       .use_vectors = task_.mapping.on_cpu == Summation::vector_panels});
    }
    for (std::size_t i = 0; i < piece.rows; ++i) emit(piece, piece.row + i, &sums_[i * width]);
  }

  void emit(const Piece& piece, std::size_t row, const T* sums) const {
    const std::size_t first = (piece.batch * geometry_.m + row) * geometry_.n + piece.column;
    if (task_.is_partial) {
      T* totals = results_[0]->template data<T>() + first;
      for (std::size_t j = 0; j < piece.columns; ++j)
        std::atomic_ref(totals[j]).fetch_add(sums[j], std::memory_order_relaxed);
      return;
    }
    Block<T> values;
    std::fill_n(values.begin(), piece.columns, T{});
    if (geometry_.has_bias) {
      gather(*results_[1], geometry_.bias.offset(piece.batch, row, piece.column),
             geometry_.bias.column_stride, piece.columns, values.data());
    }
    for (std::size_t j = 0; j < piece.columns; ++j)
      values[j] = activate(Math::plus(sums[j], values[j]));
    store_block(values.data(), piece.columns, *results_[0], first);
  }

  /// NaN fails both comparisons, and stays.
  [[nodiscard]] T activate(T value) const {
    if (geometry_.activation != Activation::none && value < 0) return 0;
    return geometry_.activation == Activation::relu6 && value > 6 ? 6 : value;
  }

  const MatmulTask& task_;
  const MatmulGeometry& geometry_;
  Tensors tensors_;
  Tensors results_;
  std::vector<T> a_;
  std::vector<T> b_;
  std::vector<T> sums_;
};

/// Hands pieces to the pool. Their panels fit a second-level cache together.
template <typename Math>
HostCall pieces_call(const MatmulTask& task, std::size_t first_result,
                     void (Multiplier<Math>::*work)(const Piece&)) {
  return [task, first_result, work](Tensors tensors, ThreadPool& pool) {
    const MatmulGeometry& geometry = task.geometry;
    const bool per_element = task.mapping.on_cpu < Summation::panels;
    const std::size_t rows = std::min<std::size_t>(geometry.m, task.mapping.tile_m == 1 ? 1 : 128);
    const std::size_t columns = std::min<std::size_t>(geometry.n, per_element ? 16 : 256);
    const Shape grid{task.slices(), geometry.batches(), ceil_div(geometry.m, rows),
                     ceil_div(geometry.n, columns)};
    const std::size_t terms = std::min(task.slice_length, task.end_k - task.first_k) + 1;
    pool.for_ranges(
        element_count(grid), ceil_div(4 * task_size, rows * columns * terms),
        [&](std::size_t begin, std::size_t end) {
          Multiplier<Math> multiplier(task, tensors, tensors.subspan(first_result));
          for (std::size_t index = begin; index < end; ++index) {
            const Shape at = unravel(index, grid);
            const std::size_t first_k = task.first_k + at[0] * task.slice_length;
            (multiplier.*work)({.batch = at[1],
                                .row = at[2] * rows,
                                .rows = std::min(rows, geometry.m - at[2] * rows),
                                .column = at[3] * columns,
                                .columns = std::min(columns, geometry.n - at[3] * columns),
                                .first_k = first_k,
                                .end_k = std::min(first_k + task.slice_length, task.end_k)});
          }
        });
  };
}

}  // namespace

HostCall product_call(const MatmulTask& task) {
  return with_arithmetic(task.accumulator, [&]<typename Math>(Math) {
    return pieces_call<Math>(task, 2, &Multiplier<Math>::multiply);
  });
}

HostCall finish_call(const MatmulTask& task) {
  return with_arithmetic(task.accumulator, [&]<typename Math>(Math) {
    return pieces_call<Math>(task, 1, &Multiplier<Math>::finish);
  });
}

}  // namespace vkdrift
