#include "kernels/ops/normalise/cpu.hpp"

#include <algorithm>
#include <cmath>
#include "kernels/cpu/arithmetic.hpp"
#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"

namespace vkdrift {

namespace {

using Line = std::span<float>;

/// `change` works on a line in place.
HostCall over_lines(const LineGeometry& geometry, std::function<void(Line)> change) {
  return [geometry, change = std::move(change)](Tensors tensors, ThreadPool& pool) {
    pool.for_ranges(geometry.lines, 1 + task_size / 4 / geometry.extent,
                    [&](std::size_t begin, std::size_t end) {
                      std::vector<float> values(geometry.extent);
                      for (std::size_t line = begin; line < end; ++line) {
                        const std::size_t start = geometry.place(line, 0);
                        for (std::size_t i = 0; i < values.size(); ++i)
                          values[i] = tensors[0]->get<float>(start + i * geometry.inner);
                        change(values);
                        for (std::size_t i = 0; i < values.size(); ++i) {
                          if (tensors.size() > 2)
                            values[i] *= tensors[2]->get<float>(i * geometry.scale_stride);
                          if (tensors.size() > 3)
                            values[i] += tensors[3]->get<float>(i * geometry.bias_stride);
                          tensors[1]->set(start + i * geometry.inner, values[i]);
                        }
                      }
                    });
  };
}

/// Kahan's sum of `term(x)`.
template <typename Term>
float sum_of(Line line, Term term) {
  float total = 0;
  float lacks = 0;
  for (const float x : line) {
    const float corrected = term(x) + lacks;
    const float next = total + corrected;
    lacks = corrected - (next - total);
    total = next;
  }
  return total;
}

void softmax(Line line, bool takes_logarithm) {
  float highest = -HUGE_VALF;
  for (const float x : line) highest = std::max(highest, x);
  for (float& x : line) x = takes_logarithm ? x - highest : std::exp(x - highest);
  const float total = sum_of(line, [=](float x) { return takes_logarithm ? std::exp(x) : x; });
  const float log_total = std::log(total);
  for (float& x : line) x = takes_logarithm ? x - log_total : x / total;
}

void standardise(Line line, float epsilon, bool centres) {
  float largest = std::sqrt(epsilon);
  for (const float x : line) largest = std::max(largest, std::abs(x));
  const float unit = std::ldexp(1.0F, -std::clamp(std::ilogb(largest), -126, 126));
  // Kahan's sum would make NaN of an infinity.
  const bool vanishes =
      std::isinf(largest) && std::ranges::none_of(line, [](float x) { return std::isnan(x); });
  for (float& x : line) x *= unit;
  const auto count = static_cast<float>(line.size());
  for (int step = 0; centres && step < 2; ++step) {
    const float mean = sum_of(line, [](float x) { return x; }) / count;
    for (float& x : line) x -= mean;
  }
  const float variance =
      sum_of(line, [](float x) { return x * x; }) / count + epsilon * unit * unit;
  const float factor = vanishes || (variance == 0 && epsilon > 0) ? 0 : 1 / std::sqrt(variance);
  for (float& x : line) x *= factor;
}

template <typename In>
void softmax_without_maximum(Line line, bool takes_logarithm) {
  float total = 0;
  for (const float x : line) total = In::plus(total, In::round(std::exp(x)));
  for (float& x : line)
    x = takes_logarithm ? x - In::round(std::log(total)) : In::round(std::exp(x)) / total;
}

template <typename In>
void standardise_in_one_pass(Line line, float epsilon) {
  float sum = 0;
  float squares = 0;
  for (const float x : line) {
    sum = In::plus(sum, x);
    squares = In::plus(squares, In::times(x, x));
  }
  const auto count = static_cast<float>(line.size());
  const float mean = In::round(sum / count);
  const float variance = In::plus(In::round(squares / count), -In::times(mean, mean));
  for (float& x : line) x = (x - mean) / std::sqrt(In::plus(variance, epsilon));
}

void divide_by_half_squares(Line line, float epsilon) {
  float squares = 0;
  for (const float x : line) squares += round_to_half(x * x);
  for (float& x : line) x /= std::sqrt(squares / static_cast<float>(line.size()) + epsilon);
}

template <typename In>
void hazardous(Normalisation kind, float epsilon, Line line) {
  if (kind == Normalisation::rms_norm) return divide_by_half_squares(line, epsilon);
  if (kind == Normalisation::layer_norm) return standardise_in_one_pass<In>(line, epsilon);
  softmax_without_maximum<In>(line, kind == Normalisation::log_softmax);
}

/// The scale or the bias, as long as a line.
std::vector<float> spread(const Tensor& tensor, std::size_t stride, std::size_t extent) {
  std::vector<float> values(extent);
  for (std::size_t i = 0; i < extent; ++i) values[i] = tensor.get<float>(i * stride);
  return values;
}

/// `line` comes with all but its x and the line after it.
void normalise_lines(Normalisation kind, const LineGeometry& geometry, VectorLine line,
                     Tensors tensors, std::size_t begin, std::size_t end) {
  const Tensor& x = *tensors[0];
  const std::size_t inner = geometry.inner;
  const bool streams = inner == 1 && line.extent >= block_size / 2 &&
                       tensors[1]->dtype() == DType::f32 && outgrows_cache(*tensors[1]);
  for (std::size_t index = begin; index < end; ++index) {
    const std::size_t start = geometry.place(index, 0);
    line.x = inner == 1 ? load_block(x, start, line.extent, line.result) : line.result;
    for (std::size_t i = 0; inner > 1 && i < line.extent; ++i)
      line.result[i] = x.get<float>(start + i * inner);
    line.upcoming = x.bytes().data() + format_of(x.dtype()).size_of(start + line.extent);
    if (streams) line.far_result = tensors[1]->data<float>() + start;
    normalise_with_vectors(kind, line, static_cast<float>(geometry.epsilon));
    if (inner == 1 && !streams) store_block(line.result, line.extent, *tensors[1], start);
    for (std::size_t i = 0; inner > 1 && i < line.extent; ++i)
      tensors[1]->set(start + i * inner, line.result[i]);
  }
}

}  // namespace

HostCall vector_normalise_call(Normalisation kind, const LineGeometry& geometry) {
  return [kind, geometry](Tensors tensors, ThreadPool& pool) {
    const std::size_t extent = geometry.extent;
    std::vector<float> scale;
    std::vector<float> bias;
    if (is_norm(kind)) scale = spread(*tensors[2], geometry.scale_stride, extent);
    if (kind == Normalisation::layer_norm) bias = spread(*tensors[3], geometry.bias_stride, extent);
    pool.for_ranges(geometry.lines, 1 + 4 * task_size / extent,
                    [&](std::size_t begin, std::size_t end) {
                      Tensor own({DType::f32, {extent}});
                      normalise_lines(kind, geometry,
                                      {.result = own.data<float>(),
                                       .extent = extent,
                                       .scale = scale.data(),
                                       .bias = bias.data()},
                                      tensors, begin, end);
                    });
  };
}

HostCall normalise_call(Normalisation kind, const LineGeometry& geometry) {
  return over_lines(geometry, [kind, epsilon = static_cast<float>(geometry.epsilon)](Line line) {
    if (is_norm(kind)) return standardise(line, epsilon, kind == Normalisation::layer_norm);
    softmax(line, kind == Normalisation::log_softmax);
  });
}

HostCall hazardous_normalise_call(Normalisation kind, const LineGeometry& geometry,
                                  DType arithmetic) {
  const auto change = arithmetic == DType::f16 ? hazardous<Arithmetic<DType::f16>>
                                               : hazardous<Arithmetic<DType::f32>>;
  return over_lines(geometry, std::bind_front(change, kind, static_cast<float>(geometry.epsilon)));
}

}  // namespace vkdrift
