#include "kernels/ops/conv/cpu.hpp"

#include "kernels/cpu/arithmetic.hpp"
#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/matmul/cpu_panels.hpp"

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

constexpr std::size_t panel_pixels = 4 * panel_strip;
constexpr std::size_t panel_terms = 256;

/// All of a group's filters, on the pixels from `pixel` on.
void convolve_panel(const ConvGeometry& geometry, Tensors tensors, const Shape& at, bool in_half) {
  const std::size_t pixel = at[2] * panel_pixels;
  const std::size_t count = std::min(panel_pixels, geometry.pixels() - pixel);
  const std::size_t width = round_up(count, panel_strip);
  const std::size_t depth = std::min(panel_terms, geometry.terms());
  const std::size_t first_filter = at[1] * geometry.filters;
  std::vector<float> weights(geometry.filters * depth);
  std::vector<float> patches(depth * width);
  std::vector<float> sums(geometry.filters * width);
  for (std::size_t first = 0; first < geometry.terms(); first += depth) {
    const std::size_t terms = std::min(depth, geometry.terms() - first);
    for (std::size_t i = 0; i < geometry.filters * terms; ++i)
      weights[i] =
          tensors[1]->get<float>((first_filter + i / terms) * geometry.terms() + first + i % terms);
    for (std::size_t j = 0; j < count; j += panel_strip) {
      for (std::size_t i = 0; i < terms; ++i)
        gather_term(geometry, *tensors[0], at[0], at[1], first + i, pixel + j,
                    {&patches[j * terms + i * panel_strip], std::min(panel_strip, count - j)});
    }
    multiply_panels({weights.data(), patches.data(), sums.data(), geometry.filters,
                     width / panel_strip, terms, in_half, true});
  }
  for (std::size_t i = 0; i < geometry.filters; ++i)
    finish(geometry, tensors, at[0], first_filter + i, pixel, {&sums[i * width], count});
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

HostCall implicit_conv_call(const ConvGeometry& geometry, DType arithmetic) {
  return [geometry, arithmetic](Tensors tensors, ThreadPool& pool) {
    const Shape grid{geometry.images, geometry.groups, ceil_div(geometry.pixels(), panel_pixels)};
    pool.for_each(element_count(grid), 1, [&](std::size_t index) {
      convolve_panel(geometry, tensors, unravel(index, grid), arithmetic == DType::f16);
    });
  };
}

HostCall depthwise_conv_call(const ConvGeometry& geometry) {
  return direct_conv_call(geometry, DType::f32);
}

}  // namespace vkdrift
