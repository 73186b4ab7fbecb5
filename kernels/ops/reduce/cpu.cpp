#include "kernels/ops/reduce/cpu.hpp"

#include <bit>
#include <cmath>

#include "kernels/cpu/arithmetic.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/reduce/cpu_lanes.hpp"

namespace vkdrift {
namespace {

using Tensors = std::span<Tensor* const>;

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
    std::fill_n(lanes_.totals.begin(), width, identity());
    std::fill_n(lanes_.errors.begin(), width, T{});
    std::fill_n(lanes_.keys.begin(), width, worst_key);
    std::fill_n(lanes_.steps.begin(), width, 0);
  }

  void fold_row() {
    Block<T> spare;
    for (std::size_t done = 0; done < window_.size; done += 4 * width_) {
      const std::size_t count = std::min(4 * width_, window_.size - done);
      const T* block = load_block(*tensors_[0], window_.first_row + done, count, spare.data());
      if (count < 4 * width_) {
        if (block != spare.data()) std::copy_n(block, count, spare.begin());
        // Where there is no identity, a term's copy at a later step changes nothing.
        std::fill(&spare[count], spare.data() + 4 * width_, selects() ? spare[0] : identity());
        block = spare.data();
      }
      absorb(
          stage_,
          {{block, block + width_, block + 2 * width_, block + 3 * width_}, width_, done, width_},
          lanes_);
    }
    if (stage_.fold == Fold::position) {
      for (std::size_t i = 0; i < width_; ++i) lanes_.steps[i] += static_cast<std::int32_t>(i);
    }
    merge_lanes(stage_, width_, lanes_);
    emit(0, 1);
  }

  void fold_columns(std::size_t column) {
    std::array<Block<T>, 4> spare;
    for (std::size_t row = 0; row < window_.size; row += 4) {
      FourRows<T> terms{.width = width_, .first_step = row, .steps_per_row = 1};
      for (std::size_t i = 0; i < 4; ++i) {
        if (row + i < window_.size) {
          const std::size_t first = (window_.first_row + row + i) * stage_.inner + column;
          terms.rows[i] = load_block(*tensors_[0], first, width_, spare[i].data());
        } else {
          std::fill_n(spare[i].begin(), width_, identity());
          terms.rows[i] = selects() ? terms.rows[0] : spare[i].data();
        }
      }
      absorb(stage_, terms, lanes_);
    }
    emit(column, width_);
  }

 private:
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
    for (std::size_t i = 0; i < count; ++i) lanes_.totals[i] = result_of(i);
    store_block(lanes_.totals.data(), count, *tensors_[1], at);
  }

  [[nodiscard]] T result_of(std::size_t lane) const {
    const std::int32_t key = lanes_.keys[lane];
    if (stage_.fold == Fold::truth)
      return static_cast<T>(value_of<std::int32_t>(key, stage_.smallest));
    if (stage_.fold == Fold::extreme) return value_of<T>(key, stage_.smallest);
    return (lanes_.totals[lane] + lanes_.errors[lane]) * static_cast<T>(stage_.result_scale);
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
  LaneFold<T>(stage, tensors, window, ceil_div(std::min(window.size, block_size), 4)).fold_row();
}

HostCall rows_call(const Stage& stage, void (*fold)(const Stage&, Tensors, const Window&)) {
  return [stage, fold](Tensors tensors, ThreadPool& pool) {
    const std::size_t grain = ceil_div(task_size, std::min(stage.window, stage.extent));
    pool.for_ranges(stage.results(), grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) fold(stage, tensors, Window(stage, i));
    });
  };
}

template <typename T>
HostCall columns_call(const Stage& stage) {
  return [stage](Tensors tensors, ThreadPool& pool) {
    const std::size_t blocks = ceil_div(stage.inner, block_size);
    const std::size_t grain = ceil_div(task_size, stage.window * std::min(stage.inner, block_size));
    pool.for_ranges(
        stage.results() / stage.inner * blocks, grain, [&](std::size_t begin, std::size_t end) {
          for (std::size_t i = begin; i < end; ++i) {
            const std::size_t column = i % blocks * block_size;
            const Window window(stage, i / blocks);
            LaneFold<T>(stage, tensors, window, std::min(block_size, stage.inner - column))
                .fold_columns(column);
          }
        });
  };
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
  return with_value_type(stage.arithmetic, [&]<typename T>(T) {
    return stage.inner == 1 ? rows_call(stage, fold_row<T>) : columns_call<T>(stage);
  });
}

}  // namespace vkdrift
