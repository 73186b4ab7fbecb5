#include "kernels/ops/reduce/kernels.hpp"

#include <bit>
#include <cmath>

#include "kernels/cpu/arithmetic.hpp"
#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/reduce/cpu_lanes.hpp"
#include "kernels/ops/reduce/cpu_rows.hpp"

namespace vkdrift {
namespace {

constexpr std::size_t row_lanes = 32;
constexpr std::size_t longest_short_row = 128;
/// How much of the short rows is transposed at a time.
constexpr std::size_t short_row_elements = 2 * block_size;

/// The rows of `inner` elements that go into one row of results.
struct Window {
  std::size_t result_row;
  std::size_t start;
  std::size_t first_row;
  std::size_t size;

  Window(const Stage& stage, std::size_t row)
      : result_row(row),
        start(row % stage.windows() * stage.window),
        first_row(row / stage.windows() * stage.extent + start),
        size(std::min(stage.window, stage.extent - start)) {}
};

/// Step for step what the staged form of shaders/reduce/fold_arithmetic.glsl does.
template <typename Math, bool multiplies>
void fold_serially(const Stage& stage, Tensors tensors, const Window& window) {
  using T = typename Math::Value;
  constexpr T identity = multiplies ? 1 : 0;
  constexpr auto with = multiplies ? Math::times : Math::plus;
  const auto scale = static_cast<T>(stage.term_scale);
  T total = identity;
  Block<T> spare;
  for_each_block(0, window.size, [&](std::size_t first, std::size_t count) {
    const T* block = load_block(*tensors[0], window.first_row + first, count, spare.data());
    for (std::size_t group = 0; group < count; group += 4) {
      T four = identity;
      for (std::size_t i = group; i < std::min(group + 4, count); ++i)
        four = with(four, Math::times(block[i], scale));
      total = with(total, four);
    }
  });
  tensors[1]->set(window.result_row, total);
}

template <typename T>
T value_of(std::int32_t key, bool smallest) {
  const std::int32_t ordered = smallest ? ~key : key;
  if constexpr (std::is_same_v<T, float>) {
    if (key == best_key) return NAN;
    return ordered < 0 ? -std::bit_cast<float>(-ordered) : std::bit_cast<float>(ordered);
  } else {
    return ordered;
  }
}

/// Folds a window in lanes, which are columns or else a row's interleaved parts.
template <typename T>
class LaneFold {
 public:
  LaneFold(const Stage& stage, Tensors tensors, const Window& window, std::size_t width)
      : stage_(stage), tensors_(tensors), window_(window), width_(width) {
    if (selects()) {
      fill_lanes(lanes_.keys, worst_key, width);
      fill_lanes(lanes_.steps, 0, width);
    } else {
      fill_lanes(lanes_.totals, identity(), width);
      fill_lanes(lanes_.errors, T{}, width);
    }
  }

  void fold_row() {
    Block<T> spare;
    Block<T> padded;
    const std::size_t group = 4 * width_;
    // Positions are taken in order, so that the first of equals wins.
    for (std::size_t done = stage_.fold == Fold::position ? 0 : absorb_quarters();
         done < window_.size;) {
      const std::size_t left = window_.size - done;
      const std::size_t count = left < group ? left : std::min(left, block_size) / group * group;
      const T* block = load_block(*tensors_[0], window_.first_row + done, count, spare.data());
      if (count < group) {
        // Where there is no identity, a term's copy at a later step changes nothing.
        fill_lanes(padded, selects() ? block[0] : identity(), group);
        std::copy_n(block, count, padded.begin());
        block = padded.data();
      }
      absorb(stage_,
             {.rows = {block, block + width_, block + 2 * width_, block + 3 * width_},
              .width = width_,
              .first_step = done,
              .steps_per_row = width_,
              .groups = ceil_div(count, group),
              .group_stride = group,
              .ahead = block_size},
             lanes_);
      done += count;
    }
    if (stage_.fold == Fold::position) {
      for (std::size_t i = 0; i < width_; ++i) lanes_.steps[i] += static_cast<std::int32_t>(i);
    }
    merge_lanes(stage_, width_, lanes_);
    emit(0, 1);
  }

  void fold_columns(std::size_t column) {
    absorb_rows([&](std::size_t row, T* spare) {
      return load_block(*tensors_[0], (window_.first_row + row) * stage_.inner + column, width_,
                        spare);
    });
    emit(column, width_);
  }

  /// Each lane is a whole short row of the terms, from the window's own on.
  void fold_short_rows() {
    std::array<T, short_row_elements> spare;
    std::array<T, short_row_elements> columns;
    const T* rows =
        load_block(*tensors_[0], window_.first_row, width_ * window_.size, spare.data());
    transpose_words(rows, width_, window_.size, columns.data(), width_);
    absorb_rows([&](std::size_t row, T* /*spare*/) { return &columns[row * width_]; });
    emit(0, width_);
  }

 private:
  /// In whole sixteens, for which a compiler needs no encouragement to use vectors.
  template <typename Function>
  void for_each_lane(std::size_t count, Function function) const {
    for (std::size_t first = 0; first < count; first += 16) {
      for (std::size_t i = 0; i < 16; ++i) function(first + i);
    }
  }

  template <typename Value>
  void fill_lanes(Block<Value>& lanes, Value value, std::size_t count) const {
    for_each_lane(count, [&lanes, value](std::size_t i) { lanes[i] = value; });
  }

  /// Memory serves four streams faster than one. Returns the number of terms taken.
  std::size_t absorb_quarters() {
    const std::size_t quarter = window_.size / (4 * width_) * width_;
    std::array<Block<T>, 4> spare;
    for_each_block(0, quarter, [&](std::size_t first, std::size_t count) {
      FourRows<T> terms{.width = width_, .groups = count / width_, .group_stride = width_};
      for (std::size_t i = 0; i < 4; ++i) {
        terms.rows[i] = load_block(*tensors_[0], window_.first_row + i * quarter + first, count,
                                   spare[i].data());
      }
      absorb(stage_, terms, lanes_);
    });
    return 4 * quarter;
  }

  template <typename LoadRow>
  void absorb_rows(LoadRow load_row) {
    std::array<Block<T>, 4> spare;
    for (std::size_t row = 0; row < window_.size; row += 4) {
      FourRows<T> terms{.width = width_, .first_step = row, .steps_per_row = 1};
      for (std::size_t i = 0; i < 4; ++i) {
        if (row + i < window_.size) {
          terms.rows[i] = load_row(row + i, spare[i].data());
        } else {
          std::fill_n(spare[i].begin(), width_, identity());
          terms.rows[i] = selects() ? terms.rows[0] : spare[i].data();
        }
      }
      absorb(stage_, terms, lanes_);
    }
  }

  [[nodiscard]] bool selects() const { return stage_.fold >= Fold::extreme; }
  [[nodiscard]] T identity() const { return stage_.fold == Fold::product ? 1 : 0; }

  void emit(std::size_t column, std::size_t count) {
    const std::size_t at = window_.result_row * stage_.inner + column;
    if (stage_.fold == Fold::position) return emit_positions(at, column, count);
    if (stage_.fold == Fold::compensated_sum) {
      for (T& error : std::span(lanes_.errors).first(count))
        error = std::isfinite(error) ? error : 0;
      if (!stage_.is_last()) {
        store_block(lanes_.totals.data(), count, *tensors_[1], 2 * at - column);
        store_block(lanes_.errors.data(), count, *tensors_[1], 2 * at - column + stage_.inner);
        return;
      }
    }
    const auto scale = static_cast<T>(stage_.result_scale);
    if (selects()) {
      for (std::size_t i = 0; i < count; ++i) lanes_.totals[i] = selected(lanes_.keys[i]);
    } else {
      for_each_lane(count, [this, scale](std::size_t i) {
        lanes_.totals[i] = (lanes_.totals[i] + lanes_.errors[i]) * scale;
      });
    }
    store_block(lanes_.totals.data(), count, *tensors_[1], at);
  }

  [[nodiscard]] T selected(std::int32_t key) const {
    if (stage_.fold == Fold::extreme) return value_of<T>(key, stage_.smallest);
    return static_cast<T>(value_of<std::int32_t>(key, stage_.smallest));
  }

  void emit_positions(std::size_t at, std::size_t column, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      const auto step = static_cast<std::size_t>(lanes_.steps[i]);
      tensors_[1]->template data<std::int32_t>()[at + i] =
          stage_.is_first
              ? static_cast<std::int32_t>(window_.start + step)
              : tensors_.back()
                    ->template data<std::int32_t>()[(window_.first_row + step) * stage_.inner +
                                                    column + i];
    }
    if (!stage_.is_last()) store_block(lanes_.keys.data(), count, *tensors_[2], at);
  }

  const Stage& stage_;
  Tensors tensors_;
  const Window& window_;
  std::size_t width_;
  FoldLanes<T> lanes_;
};

template <typename T>
void fold_row(const Stage& stage, Tensors tensors, const Window& window) {
  LaneFold<T>(stage, tensors, window, std::min(ceil_div(window.size, 4), row_lanes)).fold_row();
}

HostCall rows_call(const Stage& stage, void (*fold)(const Stage&, Tensors, const Window&)) {
  return [stage, fold](Tensors tensors, ThreadPool& pool) {
    const std::size_t grain = ceil_div(task_size, std::min(stage.window, stage.extent));
    pool.for_each(stage.results(), grain,
                  [&](std::size_t i) { fold(stage, tensors, Window(stage, i)); });
  };
}

template <typename T>
HostCall short_rows_call(const Stage& stage) {
  return [stage](Tensors tensors, ThreadPool& pool) {
    const std::size_t rows =
        std::bit_floor(std::min(short_row_elements / stage.extent, block_size));
    pool.for_ranges(stage.outputs, 16 * rows, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; row += rows) {
        const Window window(stage, row);
        LaneFold<T>(stage, tensors, window, std::min(rows, end - row)).fold_short_rows();
      }
    });
  };
}

template <typename T>
HostCall columns_call(const Stage& stage) {
  return [stage](Tensors tensors, ThreadPool& pool) {
    const std::size_t blocks = ceil_div(stage.inner, block_size);
    // Of even width, as a narrow one would walk down all rows for little.
    const std::size_t width = round_up(ceil_div(stage.inner, blocks), 16);
    const std::size_t grain = ceil_div(task_size, stage.window * std::min(stage.inner, block_size));
    pool.for_each(stage.results() / stage.inner * blocks, grain, [&](std::size_t i) {
      const std::size_t column = i % blocks * width;
      const Window window(stage, i / blocks);
      LaneFold<T>(stage, tensors, window, std::min(width, stage.inner - column))
          .fold_columns(column);
    });
  };
}

HostCall lanes_call(const Stage& stage) {
  return with_value_type(stage.arithmetic, [&]<typename T>(T) {
    if (stage.inner > 1) return columns_call<T>(stage);
    // A later stage's positions are looked up by window.
    const bool looks_up = stage.fold == Fold::position && !stage.is_first;
    return stage.is_last() && stage.extent <= longest_short_row && !looks_up
               ? short_rows_call<T>(stage)
               : rows_call(stage, fold_row<T>);
  });
}

}  // namespace

HostCall staged_call(const Stage& stage) {
  // A selection is the same in any order.
  if (stage.fold >= Fold::extreme) return vector_call(stage);
  return with_arithmetic(stage.arithmetic, [&]<typename Math>(Math) {
    return rows_call(stage, stage.fold == Fold::product ? fold_serially<Math, true>
                                                        : fold_serially<Math, false>);
  });
}

HostCall vector_call(const Stage& stage) {
  if (!suits_row_sums(stage)) return lanes_call(stage);
  return [stage, otherwise = lanes_call(stage)](Tensors tensors, ThreadPool& pool) {
    if (tensors[0]->dtype() != DType::f32) return otherwise(tensors, pool);
    pool.for_ranges(
        stage.outputs, 4 * ceil_div(2 * task_size, stage.extent),
        [&](std::size_t begin, std::size_t end) { sum_rows(stage, tensors, begin, end); });
  };
}

}  // namespace vkdrift
