#include "kernels/ops/pad/kernels.hpp"

#include "kernels/cpu/arithmetic.hpp"
#include "kernels/cpu/blocks.hpp"
#include "kernels/ops/layout/texel_runs.hpp"

namespace vkdrift {
namespace {

/// The source's coordinates along one axis that go into one coordinate of the result.
struct Places {
  std::array<std::size_t, 3> at{};
  std::size_t count = 1;
};

Places places_of(const PadGeometry& geometry, const PadAxis& axis, std::size_t coordinate) {
  const std::size_t shift = geometry.shift;
  const std::size_t last = axis.size - 1;
  if (!geometry.is_gradient) {
    if (coordinate < axis.before) return {{axis.before - coordinate - shift}};
    const std::size_t inside = coordinate - axis.before;
    return {{inside > last ? 2 * last - inside + shift : inside}};
  }
  Places places{{axis.before + coordinate}};
  // At an edge that is not repeated, these distances wrap around.
  if (coordinate + shift - 1 < axis.before)
    places.at[places.count++] = axis.before - coordinate - shift;
  if (last - coordinate + shift - 1 < axis.after)
    places.at[places.count++] = axis.before + 2 * last - coordinate + shift;
  return places;
}

/// Calls `visit` with the row-major offset of each source of a result's position, both counted
/// over the axes from `axis` on.
template <typename Visit>
void for_each_source(const PadGeometry& geometry, std::size_t axis, std::size_t position,
                     std::size_t offset, std::size_t stride, Visit& visit) {
  if (axis == geometry.axes.size()) return visit(offset);
  const std::size_t extent = geometry.result_extent(axis);
  const Places places = places_of(geometry, geometry.axes[axis], position % extent);
  for (std::size_t i = 0; i < places.count; ++i) {
    for_each_source(geometry, axis + 1, position / extent, offset + places.at[i] * stride,
                    stride * geometry.source_extent(axis), visit);
  }
}

/// `locate` takes a source's row-major offset to its place in memory.
template <typename Math, typename Locate = std::identity>
auto element_at(const PadGeometry& geometry, const Tensor& source, std::size_t position,
                Locate locate = {}) {
  typename Math::Value total = 0;
  auto add = [&](std::size_t offset) {
    const auto term = source.get<typename Math::Value>(locate(offset));
    total = geometry.is_gradient ? Math::plus(total, term) : term;
  };
  for_each_source(geometry, 0, position, 0, 1, add);
  return total;
}

template <typename Math>
void fill_elements(const PadGeometry& geometry, Tensors tensors, std::size_t begin,
                   std::size_t end) {
  for (std::size_t i = begin; i < end; ++i)
    tensors[1]->set(i, element_at<Math>(geometry, *tensors[0], i));
}

/// Fills positions [begin, end), which lie in one row.
template <typename Math>
void fill_row(const PadGeometry& geometry, Tensors tensors, std::size_t begin, std::size_t end) {
  const std::size_t row = begin / geometry.result_extent(0);
  const std::size_t start = row * geometry.result_extent(0);
  std::size_t sources = 0;
  std::size_t source_start = 0;
  auto note = [&](std::size_t offset) {
    ++sources;
    source_start = offset;
  };
  for_each_source(geometry, 1, row, 0, geometry.source_extent(0), note);
  const PadAxis& axis = geometry.axes[0];
  const std::size_t edge = geometry.is_gradient ? 1 : 0;
  const std::size_t left = std::clamp(start + axis.before + edge, begin, end);
  const std::size_t extent = geometry.result_extent(0);
  const std::size_t right =
      sources > 1 ? left
                  : std::clamp(start + extent - std::min(extent, axis.after + edge), left, end);
  fill_elements<Math>(geometry, tensors, begin, left);
  fill_elements<Math>(geometry, tensors, right, end);
  if (left == right) return;
  const std::size_t from = source_start + places_of(geometry, axis, left - start).at[0];
  if (tensors[0]->dtype() != tensors[1]->dtype())
    return fill_elements<Math>(geometry, tensors, left, right);
  const std::size_t size = size_of(tensors[0]->dtype());
  copy_into(*tensors[1], &tensors[0]->bytes()[from * size], (right - left) * size,
            &tensors[1]->bytes()[left * size]);
}

}  // namespace

HostCall unpacked_pad_call(const PadGeometry& geometry, DType arithmetic) {
  return with_arithmetic(arithmetic, [&]<typename Math>(Math) -> HostCall {
    return [geometry](Tensors tensors, ThreadPool& pool) {
      pool.for_ranges(tensors[1]->count(), task_size / 8, [&](std::size_t begin, std::size_t end) {
        fill_elements<Math>(geometry, tensors, begin, end);
      });
    };
  });
}

HostCall packed_pad_call(const PadGeometry& geometry, DType arithmetic) {
  return with_arithmetic(arithmetic, [&]<typename Math>(Math) -> HostCall {
    return [geometry](Tensors tensors, ThreadPool& pool) {
      const PackedLayout from(geometry.source_shape());
      const auto locate = [&](std::size_t offset) { return from.lane_of(offset); };
      for_each_lane(PackedLayout(geometry.result_shape()), pool,
                    [&](std::size_t lane, std::size_t element, bool is_valid) {
                      tensors[1]->set(
                          lane,
                          is_valid ? element_at<Math>(geometry, *tensors[0], element, locate) : 0);
                    });
    };
  });
}

HostCall rows_pad_call(const PadGeometry& geometry, DType arithmetic) {
  return with_arithmetic(arithmetic, [&]<typename Math>(Math) -> HostCall {
    return [geometry](Tensors tensors, ThreadPool& pool) {
      pool.for_ranges(tensors[1]->count(), task_size, [&](std::size_t begin, std::size_t end) {
        while (begin < end) {
          const std::size_t stop = std::min(end, round_up(begin + 1, geometry.result_extent(0)));
          fill_row<Math>(geometry, tensors, std::exchange(begin, stop), stop);
        }
      });
    };
  });
}

}  // namespace vkdrift
