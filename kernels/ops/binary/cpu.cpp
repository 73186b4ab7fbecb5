#include "kernels/ops/binary/kernels.hpp"

#include "kernels/cpu/blocks.hpp"
#include "kernels/ops/binary/cpu_formulas.hpp"
#include "kernels/ops/layout/texel_runs.hpp"

namespace vkdrift {
namespace {

constexpr std::size_t lanes = PackedLayout::lanes;

template <typename T>
HostCall unpacked_call(const CpuFormula<T>& formula, const OperandViews& views) {
  return [formula, views](Tensors tensors, ThreadPool& pool) {
    pool.for_each(views.a.count(), task_size, [&](std::size_t i) {
      tensors[2]->set(
          i, formula(tensors[0]->get<T>(views.a.offset(i)), tensors[1]->get<T>(views.b.offset(i))));
    });
  };
}

/// Returns how many elements from `begin` on it did: none unless all are half and lie in one run.
template <typename T>
std::size_t try_halves(const CpuFormula<T>& formula, const OperandViews& views, Tensors tensors,
                       std::size_t begin, std::size_t end) {
  const auto is_half = [](const Tensor* tensor) { return tensor->dtype() == DType::f16; };
  if (!std::ranges::all_of(tensors, is_half)) return 0;
  for (const StridedView* view : {&views.a, &views.b}) {
    if (view->strides[0] != 1) return 0;
    end = std::min(end, round_up(begin + 1, view->extents[0]));
  }
  return formula.on_halves({tensors[0]->data<Half>() + views.a.offset(begin),
                            tensors[1]->data<Half>() + views.b.offset(begin),
                            tensors[2]->data<Half>() + begin, end - begin});
}

/// An operand that wraps round within a block is copied, so blocks stop just short of a long row's
/// end. All but the last are whole cache lines of floats.
std::size_t block_length(const StridedView& view, std::size_t first, std::size_t end) {
  constexpr std::size_t line = 16;
  const std::size_t row = view.extents[0];
  const std::size_t longest = std::min(block_size, end - first);
  return row < block_size ? longest
                          : std::min(longest, std::max((row - first % row) / line * line, line));
}

template <typename T>
HostCall vector_call(const CpuFormula<T>& formula, const OperandViews& views) {
  return [formula, views](Tensors tensors, ThreadPool& pool) {
    const bool is_large = outgrows_cache(*tensors[2]);
    pool.for_ranges(views.a.count(), task_size, [&](std::size_t begin, std::size_t end) {
      std::array<Block<T>, 3> spare;
      begin += try_halves(formula, views, tensors, begin, end);
      for (std::size_t first = begin, count = 0; first < end; first += count) {
        count = block_length(views.a, first, end);
        T* result = block_target(*tensors[2], first, spare[2].data());
        formula({.a = load_block(*tensors[0], views.a, first, count, spare[0].data()),
                 .b = load_block(*tensors[1], views.b, first, count, spare[1].data()),
                 .result = result,
                 .count = count,
                 .streams = is_large && result != spare[2].data()});
        store_block(result, count, *tensors[2], first);
      }
    });
  };
}

struct PackedOperand {
  StridedView view;
  /// Clears the bits of a lane's number for the axes along which the operand is broadcast.
  std::size_t lane_mask;
  bool one_column;

  PackedOperand(StridedView texels, const PackedLayout& own, const PackedLayout& result)
      : view(std::move(texels)),
        lane_mask((own.rows == result.rows ? 2U : 0U) | (own.columns == result.columns ? 1U : 0U)),
        one_column(own.columns == 1) {}

  template <typename T>
  const T* load(const Tensor& tensor, const TexelRun& run, T* spare) const {
    const std::size_t first = view.offset(run.first_texel) * lanes;
    if (lane_mask == lanes - 1) return load_block(tensor, first, run.texels * lanes, spare);
    Block<T> own;
    const T* texels = load_block(tensor, first, (one_column ? 1 : run.texels) * lanes, own.data());
    for (std::size_t i = 0; i < run.texels * lanes; ++i) {
      spare[i] = texels[(one_column ? 0 : i / lanes * lanes) + (i & lane_mask)];
    }
    return spare;
  }
};

template <typename T>
void clear_padding(const TexelRun& run, T* texels) {
  for (std::size_t texel = run.has_bottom ? run.texels - 1 : 0; texel < run.texels; ++texel) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      if (!run.is_valid(texel, lane)) texels[texel * lanes + lane] = 0;
    }
  }
}

template <typename T>
HostCall packed_call(const CpuFormula<T>& formula, const BinaryTask& task,
                     const OperandViews& views) {
  const PackedLayout layout(task.result);
  const PackedOperand a(views.a, PackedLayout(task.a), layout);
  const PackedOperand b(views.b, PackedLayout(task.b), layout);
  return [formula, layout, a, b, clears = task.clears_padding](Tensors tensors, ThreadPool& pool) {
    for_each_texel_run(layout, pool, [&](const TexelRun& run) {
      std::array<Block<T>, 3> spare;
      const std::size_t first = run.first_texel * lanes;
      T* result = block_target(*tensors[2], first, spare[2].data());
      formula({a.load(*tensors[0], run, spare[0].data()), b.load(*tensors[1], run, spare[1].data()),
               result, run.texels * lanes});
      if (clears) clear_padding(run, result);
      store_block(result, run.texels * lanes, *tensors[2], first);
    });
  };
}

/// Calls `make_call` with the task's formula for its value type.
template <typename MakeCall>
HostCall with_formula(const BinaryTask& task, MakeCall make_call) {
  return with_value_type(task.arithmetic, [&]<typename T>(T) {
    return make_call(CpuFormula<T>(task.formula.kind, task.arithmetic));
  });
}

}  // namespace

HostCall unpacked_binary_call(const BinaryTask& task, const OperandViews& views) {
  return with_formula(task, [&](const auto& formula) { return unpacked_call(formula, views); });
}

HostCall packed_binary_call(const BinaryTask& task, const OperandViews& views) {
  return with_formula(task, [&](const auto& formula) { return packed_call(formula, task, views); });
}

HostCall vector_binary_call(const BinaryTask& task, const OperandViews& views) {
  return with_formula(task, [&](const auto& formula) { return vector_call(formula, views); });
}

}  // namespace vkdrift
