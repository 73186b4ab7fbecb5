#include "kernels/ops/layout/kernels.hpp"

#include <cstring>
#include <optional>
#include <string>
#include <utility>

#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/layout/texel_runs.hpp"

namespace vkdrift {
namespace {

constexpr std::size_t workgroup_size = 128;

template <typename T>
HostCall strided_copy_call(const StridedView& view) {
  return [view](Tensors tensors, ThreadPool& pool) {
    pool.for_ranges(view.count(), task_size, [&](std::size_t begin, std::size_t end) {
      Block<T> spare;
      for_each_block(begin, end, [&](std::size_t first, std::size_t count) {
        const T* values = load_block(*tensors[0], view, first, count, spare.data());
        store_block(values, count, *tensors[1], first);
      });
    });
  };
}

void copy_call(Tensors tensors, ThreadPool& pool) {
  const std::span<std::byte> source = tensors[0]->bytes();
  const std::span<std::byte> result = tensors[1]->bytes();
  pool.for_ranges(source.size(), task_size * sizeof(float),
                  [&](std::size_t begin, std::size_t end) {
                    std::memcpy(&result[begin], &source[begin], end - begin);
                  });
}

/// Has `move(source, result, pool)` move the elements' bits, once they are in the result's format.
template <typename Move>
HostCall moving(Move move) {
  return [move](Tensors tensors, ThreadPool& pool) {
    const DType dtype = tensors[1]->dtype();
    std::optional<Tensor> converted;
    const Tensor& source = tensors[0]->dtype() == dtype
                               ? *tensors[0]
                               : converted.emplace(tensors[0]->converted(dtype));
    const auto as = [&]<typename Bits>(Bits) {
      move(source.data<Bits>(), tensors[1]->data<Bits>(), pool);
    };
    if (size_of(dtype) == 1) return as(std::uint8_t{});
    size_of(dtype) == 2 ? as(std::uint16_t{}) : as(std::uint32_t{});
  };
}

/// One invocation per texel.
Launch texel_launch(std::string shader, const PackedLayout& layout, DType dtype) {
  return {
      .shader = std::move(shader),
      .arithmetic = carrier_of(dtype),
      .invocations = layout.texel_count(),
      .workgroup_size = workgroup_size,
      .arguments = {
          {"texels", layout.texel_count()}, {"rows", layout.rows}, {"columns", layout.columns}}};
}

}  // namespace

Kernel strided_copy_kernel(const StridedView& view, DType dtype) {
  return {.vulkan = {.shader = "layout/strided_copy.comp",
                     .arithmetic = carrier_of(dtype),
                     .invocations = view.count(),
                     .workgroup_size = workgroup_size,
                     .defines = {{"RANK", std::to_string(view.extents.size())}},
                     .arguments = {{"count", view.count()},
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
                     .arguments = {{"vectors", vectors}}},
          .cpu = copy_call};
}

Kernel packed_reshape_kernel(const TensorType& source, const Shape& shape) {
  const PackedLayout from(source.shape);
  const PackedLayout to(shape);
  Launch launch = texel_launch("layout/reshape.comp", to, source.dtype);
  launch.arguments.insert({{"source_rows", from.rows}, {"source_columns", from.columns}});
  const HostCall call = moving([from, to](const auto* given, auto* lanes, ThreadPool& pool) {
    fill_lanes(to, pool, lanes, [&](std::size_t element) { return given[from.lane_of(element)]; });
  });
  return {.vulkan = std::move(launch), .cpu = call};
}

Kernel pack_kernel(const TensorType& type) {
  const PackedLayout layout(type.shape);
  const HostCall call = moving([layout](const auto* dense, auto* lanes, ThreadPool& pool) {
    fill_lanes(layout, pool, lanes, [dense](std::size_t element) { return dense[element]; });
  });
  return {.vulkan = texel_launch("layout/pack.comp", layout, type.dtype), .cpu = call};
}

Kernel unpack_kernel(const TensorType& type) {
  const PackedLayout layout(type.shape);
  const HostCall call = moving([layout](const auto* lanes, auto* dense, ThreadPool& pool) {
    for_each_lane(layout, pool, [=](std::size_t lane, std::size_t element, bool is_valid) {
      if (is_valid) dense[element] = lanes[lane];
    });
  });
  return {.vulkan = texel_launch("layout/unpack.comp", layout, type.dtype), .cpu = call};
}

}  // namespace vkdrift
