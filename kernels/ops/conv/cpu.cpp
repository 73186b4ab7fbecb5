#include "kernels/ops/conv/cpu.hpp"

#include "kernels/cpu/arithmetic.hpp"
#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"

namespace vkdrift {
namespace {

/// What one term reads for `count` results from `pixel` on.
void gather_term(const ConvGeometry& geometry, const Tensor& x, std::size_t image,
                 std::size_t group, std::size_t term, std::size_t pixel, std::span<float> values) {
  const auto [channel, tap] = geometry.channel_and_tap(term);
  const ConvAxis& rows = geometry.rows;
  const ConvAxis& columns = geometry.columns;
  for (float& value : values) {
    const std::size_t down = rows.source(pixel / columns.output, tap / columns.window);
    const std::size_t across = columns.source(pixel++ % columns.output, tap % columns.window);
    const std::size_t place =
        geometry.input_place(image, group * geometry.channels + channel, down, across);
    value = down < rows.input && across < columns.input ? x.get<float>(place) : 0;
  }
}

/// Adds the bias, applies the activation and stores the results from `pixel` on.
void finish(const ConvGeometry& geometry, Tensors tensors, std::size_t image, std::size_t filter,
            std::size_t pixel, std::span<const float> sums) {
  const float bias = geometry.has_bias ? tensors[3]->get<float>(filter) : 0;
  for (float sum : sums) {
    sum += bias;
    // NaN fails both comparisons, and stays.
    if (geometry.activation != Activation::none && sum < 0) sum = 0;
    if (geometry.activation == Activation::relu6 && sum > 6) sum = 6;
    tensors[2]->set(geometry.output_place(image, filter, pixel++), sum);
  }
}

template <typename Math>
void convolve_run(const ConvGeometry& geometry, Tensors tensors, std::size_t image,
                  std::size_t filter, std::size_t pixel, std::size_t count) {
  Block<float> values;
  Block<float> sums;
  std::fill_n(sums.begin(), count, 0);
  for (std::size_t term = 0; term < geometry.terms(); ++term) {
    gather_term(geometry, *tensors[0], image, filter / geometry.filters, term, pixel,
                std::span(values).first(count));
    const auto weight = tensors[1]->get<float>(filter * geometry.terms() + term);
    for (std::size_t i = 0; i < count; ++i)
      sums[i] = Math::plus(sums[i], Math::times(weight, values[i]));
  }
  finish(geometry, tensors, image, filter, pixel, std::span(sums).first(count));
}

}  // namespace

HostCall direct_conv_call(const ConvGeometry& geometry, DType arithmetic) {
  const auto convolve = arithmetic == DType::f16 ? convolve_run<Arithmetic<DType::f16>>
                                                 : convolve_run<Arithmetic<DType::f32>>;
  return [geometry, convolve](Tensors tensors, ThreadPool& pool) {
    const std::size_t filters = geometry.groups * geometry.filters;
    pool.for_each(geometry.images * filters,
                  ceil_div(task_size, geometry.pixels() * (geometry.terms() + 1)),
                  [&](std::size_t plane) {
                    for_each_block(0, geometry.pixels(), [&](std::size_t pixel, std::size_t count) {
                      convolve(geometry, tensors, plane / filters, plane % filters, pixel, count);
                    });
                  });
  };
}

}  // namespace vkdrift
