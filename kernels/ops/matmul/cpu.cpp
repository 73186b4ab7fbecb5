#include "kernels/ops/matmul/kernels.hpp"

#include <atomic>
#include <cmath>

#include "kernels/cpu/arithmetic.hpp"
#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/matmul/cpu_panels.hpp"
#include "kernels/ops/matmul/cpu_rows.hpp"
#include "kernels/ops/matmul/integer_dot.hpp"

namespace vkdrift {
namespace {

constexpr std::size_t panel_terms = 256;
/// Of a, which stay in the second-level cache beside the panel of b.
constexpr std::size_t panel_rows = 16 * panel_block_rows;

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

  Multiplier(const MatmulTask& task, Tensors tensors, Tensors results, const Piece& largest)
      : task_(task),
        geometry_(task.geometry),
        tensors_(tensors),
        results_(results),
        depth_(task.mapping.on_cpu < Summation::panels ? 0 : std::min(largest.end_k, panel_terms)),
        a_(std::min(largest.rows, panel_rows), depth_),
        b_(depth_, largest.columns),
        sums_(largest.rows, largest.columns) {}

  void multiply(const Piece& piece) {
    const Summation summation = task_.mapping.on_cpu;
    if (task_.has_integer_a) return for_each_element(piece, &Multiplier::integer_sum);
    if (summation == Summation::serial) return for_each_element(piece, &Multiplier::serial_sum);
    if (summation == Summation::lanes) return for_each_element(piece, &Multiplier::lanes_sum);
    if constexpr (std::is_same_v<T, float>) {
      if (summation == Summation::rows) return multiply_by_rows(piece);
    }
    multiply_in_panels(piece);
  }

  void finish(const Piece& piece) {
    for (std::size_t row = piece.row; row < piece.row + piece.rows; ++row) {
      const std::size_t first = (piece.batch * geometry_.m + row) * geometry_.n + piece.column;
      copy_run(*tensors_[0], first, 1, piece.columns, sums_[0]);
      emit(piece, row, sums_[0]);
    }
  }

 private:
  /// Copies `count` elements that are `stride` apart, in the accumulator's format.
  static void gather(const Tensor& tensor, std::size_t first, std::size_t stride, std::size_t count,
                     T* target) {
    copy_run(tensor, first, stride, count, target);
    round_from(tensor, target, count);
  }

  static void round_from(const Tensor& tensor, T* values, std::size_t count) {
    if (Math::is_half && tensor.dtype() != DType::f16)
      std::transform(values, values + count, values, Math::round);
  }

  static void load(Panel<T>& panel, const Tensor& tensor, const MatrixView& view, std::size_t first,
                   std::size_t rows, std::size_t columns) {
    panel.load(tensor, {first, view.row_stride, view.column_stride}, rows, columns);
    for (std::size_t row = 0; row < rows; ++row) round_from(tensor, panel[row], columns);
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
    for (std::size_t row = piece.row; row < piece.row + piece.rows; ++row) {
      for (std::size_t j = 0; j < piece.columns; ++j)
        sums_[0][j] = (this->*sum)(piece, row, piece.column + j);
      emit(piece, row, sums_[0]);
    }
  }

  void multiply_by_rows(const Piece& piece) {
    const std::size_t terms = piece.end_k - piece.first_k;
    row_.resize(terms);
    for (std::size_t row = piece.row; row < piece.row + piece.rows; ++row) {
      gather_a(piece, row, piece.first_k, terms, row_.data());
      multiply_rows({.a = row_.data(),
                     .b = *tensors_[1],
                     .first = geometry_.b.offset(piece.batch, piece.first_k, piece.column),
                     .stride = geometry_.b.column_stride,
                     .rows = piece.columns,
                     .terms = terms,
                     .sums = sums_[0]});
      emit(piece, row, sums_[0]);
    }
  }

  void multiply_in_panels(const Piece& piece) {
    std::size_t k = piece.first_k;
    do {
      const std::size_t terms = std::min(depth_, piece.end_k - k);
      load(b_, *tensors_[1], geometry_.b, geometry_.b.offset(piece.batch, k, piece.column), terms,
           piece.columns);
      for (std::size_t row = 0; row < piece.rows; row += panel_rows) {
        const std::size_t rows = std::min(panel_rows, piece.rows - row);
        load(a_, *tensors_[0], geometry_.a, geometry_.a.offset(piece.batch, piece.row + row, k),
             rows, terms);
        multiply_panels({a_[0], a_.stride(), b_[0], b_.stride(), sums_[row], sums_.stride(), rows,
                         piece.columns, terms, k == piece.first_k, Math::is_half,
                         task_.mapping.on_cpu == Summation::vector_panels});
      }
      k += terms;
    } while (k < piece.end_k);
    for (std::size_t i = 0; i < piece.rows; ++i) emit(piece, piece.row + i, sums_[i]);
  }

  void emit(const Piece& piece, std::size_t row, T* sums) const {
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
    if constexpr (std::is_same_v<Math, Arithmetic<DType::f32>>) {
      activate_sums(values.data(), 1, geometry_.activation, piece.columns, sums);
    } else {
      for (std::size_t j = 0; j < piece.columns; ++j)
        sums[j] = activate(Math::plus(sums[j], values[j]));
    }
    store_block(sums, piece.columns, *results_[0], first);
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
  std::size_t depth_;
  Panel<T> a_;
  Panel<T> b_;
  Panel<T> sums_;
  std::vector<T> row_;
};

/// The size of the pieces. Taller ones copy b less often, but each thread needs some.
Piece largest_piece(const MatmulTask& task, std::size_t threads) {
  const MatmulGeometry& geometry = task.geometry;
  const Summation summation = task.mapping.on_cpu;
  const std::size_t n = std::max<std::size_t>(geometry.n, 1);
  // Panels are of even width, as a narrow one would copy all of a for little.
  const std::size_t panel = round_up(ceil_div(n, ceil_div(n, 288)), 16);
  const std::size_t columns = std::min(n, summation < Summation::rows    ? 16
                                          : summation == Summation::rows ? 64
                                                                         : panel);
  const std::size_t others = task.slices() * geometry.batches() * ceil_div(geometry.n, columns);
  const std::size_t parts = std::max(
      ceil_div(geometry.m, 512),
      std::min(ceil_div(4 * threads, std::max<std::size_t>(others, 1)), geometry.m / 48 + 1));
  const std::size_t rows =
      task.mapping.tile_m == 1 ? 1 : std::max<std::size_t>(ceil_div(geometry.m, parts), 1);
  return {.rows = rows,
          .columns = columns,
          .end_k = std::min(task.slice_length, task.end_k - task.first_k)};
}

template <typename Math>
HostCall pieces_call(const MatmulTask& task, std::size_t first_result,
                     void (Multiplier<Math>::*work)(const Piece&)) {
  return [task, first_result, work](Tensors tensors, ThreadPool& pool) {
    const MatmulGeometry& geometry = task.geometry;
    const Piece largest = largest_piece(task, pool.size());
    const std::size_t rows = largest.rows;
    const std::size_t columns = largest.columns;
    const Shape grid{task.slices(), geometry.batches(), ceil_div(geometry.m, rows),
                     ceil_div(geometry.n, columns)};
    pool.for_each_with(
        element_count(grid), ceil_div(4 * task_size, rows * columns * (largest.end_k + 1)),
        [&] { return Multiplier<Math>(task, tensors, tensors.subspan(first_result), largest); },
        [&](Multiplier<Math>& multiplier, std::size_t index) {
          const Shape at = unravel(index, grid);
          const std::size_t first_k = task.first_k + at[0] * task.slice_length;
          (multiplier.*work)({.batch = at[1],
                              .row = at[2] * rows,
                              .rows = std::min(rows, geometry.m - at[2] * rows),
                              .column = at[3] * columns,
                              .columns = std::min(columns, geometry.n - at[3] * columns),
                              .first_k = first_k,
                              .end_k = std::min(first_k + task.slice_length, task.end_k)});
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
