#include "kernels/ops/layout/kernels.hpp"

#include <cstring>
#include <string>
#include <utility>

#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/layout/texel_runs.hpp"

namespace vkdrift {
namespace {

constexpr std::size_t workgroup_size = 128;

/// Moves widen half to f32, which is exact and needs no half arithmetic.
DType carrier_of(DType dtype) { return is_float(dtype) ? DType::f32 : DType::i32; }

template <typename T>
HostCall strided_copy_call(const StridedView& view) {
  return [view](std::span<Tensor* const> tensors, ThreadPool& pool) {
    pool.for_ranges(view.count(), task_size, [&](std::size_t begin, std::size_t end) {
      Block<T> spare;
      for_each_block(begin, end, [&](std::size_t first, std::size_t count) {
        const T* values = load_block(*tensors[0], view, first, count, spare.data());
        store_block(values, count, *tensors[1], first);
      });
    });
  };
}

void copy_call(std::span<Tensor* const> tensors, ThreadPool& pool) {
  const std::span<std::byte> source = tensors[0]->bytes();
  const std::span<std::byte> result = tensors[1]->bytes();
  pool.for_ranges(source.size(), task_size * sizeof(float),
                  [&](std::size_t begin, std::size_t end) {
                    std::memcpy(&result[begin], &source[begin], end - begin);
                  });
}

enum class Direction : std::uint8_t { pack, unpack };

template <Direction direction, typename Element>
void move_lanes(const TexelRun& run, Element* dense, Element* texels) {
  for (std::size_t i = 0; i < run.texels; ++i) {
    for (std::size_t lane = 0; lane < PackedLayout::lanes; ++lane) {
      Element& packed = texels[(run.first_texel + i) * PackedLayout::lanes + lane];
      if constexpr (direction == Direction::pack) {
        packed = run.is_valid(i, lane) ? dense[run.element(i, lane)] : Element{};
      } else if (run.is_valid(i, lane)) {
        dense[run.element(i, lane)] = packed;
      }
    }
  }
}

template <Direction direction>
Kernel packing_kernel(std::string shader, const TensorType& type) {
  const PackedLayout layout(type.shape);
  const auto call = [layout](std::span<Tensor* const> tensors, ThreadPool& pool) {
    Tensor& dense = *tensors[direction == Direction::pack ? 0 : 1];
    Tensor& texels = *tensors[direction == Direction::pack ? 1 : 0];
    dense.visit([&]<typename Element>(Element* elements) {
      for_each_texel_run(layout, pool, [&](const TexelRun& run) {
        move_lanes<direction>(run, elements, texels.data<Element>());
      });
    });
  };
  return {.vulkan = {.shader = std::move(shader),
                     .arithmetic = carrier_of(type.dtype),
                     .invocations = layout.texel_count(),
                     .workgroup_size = workgroup_size,
                     .push_constants = {{"texels", layout.texel_count()},
                                        {"rows", layout.rows},
                                        {"columns", layout.columns}}},
          .cpu = call};
}

}  // namespace

Kernel strided_copy_kernel(const StridedView& view, DType dtype) {
  return {.vulkan = {.shader = "layout/strided_copy.comp",
                     .arithmetic = carrier_of(dtype),
                     .invocations = view.count(),
                     .workgroup_size = workgroup_size,
                     .defines = {{"RANK", std::to_string(view.extents.size())}},
                     .push_constants = {{"count", view.count()},
                                        {"extents", view.extents},
                                        {"strides", view.strides}}},
          .cpu = with_value_type(dtype, [&]<typename T>(T) { return strided_copy_call<T>(view); })};
}

Kernel tile_kernel(const TensorType& result) {
  return strided_copy_kernel({.extents = {result.count()}, .strides = {0}}, result.dtype);
}

Kernel convert_kernel(const TensorType& result) {
  return strided_copy_kernel({.extents = {result.count()}, .strides = {1}}, result.dtype);
}

Kernel copy_kernel(const TensorType& type) {
  const std::size_t vectors = ceil_div(type.count(), 4);
  return {.vulkan = {.shader = "layout/copy.comp",
                     .arithmetic = carrier_of(type.dtype),
                     .invocations = vectors,
                     .workgroup_size = workgroup_size,
                     .push_constants = {{"vectors", vectors}}},
          .cpu = copy_call};
}

Kernel pack_kernel(const TensorType& type) {
  return packing_kernel<Direction::pack>("layout/pack.comp", type);
}

Kernel unpack_kernel(const TensorType& type) {
  return packing_kernel<Direction::unpack>("layout/unpack.comp", type);
}

}  // namespace vkdrift
