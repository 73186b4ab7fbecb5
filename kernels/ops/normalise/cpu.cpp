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
  return
      [geometry, change = std::move(change)](std::span<Tensor* const> tensors, ThreadPool& pool) {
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
                                values[i] =
                                    values[i] * tensors[2]->get<float>(i * geometry.scale_stride) +
                                    tensors[3]->get<float>(i * geometry.bias_stride);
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

void standardise(Line line, float epsilon) {
  float largest = std::sqrt(epsilon);
  for (const float x : line) largest = std::max(largest, std::abs(x));
  const float unit = std::ldexp(1.0F, -std::clamp(std::ilogb(largest), -126, 126));
  for (float& x : line) x *= unit;
  const auto count = static_cast<float>(line.size());
  for (int step = 0; step < 2; ++step) {
    const float mean = sum_of(line, [](float x) { return x; }) / count;
    for (float& x : line) x -= mean;
  }
  const float variance =
      sum_of(line, [](float x) { return x * x; }) / count + epsilon * unit * unit;
  const float factor = variance == 0 && epsilon > 0 ? 0 : 1 / std::sqrt(variance);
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

template <typename In>
void hazardous(Normalisation kind, float epsilon, Line line) {
  if (kind == Normalisation::layer_norm) return standardise_in_one_pass<In>(line, epsilon);
  softmax_without_maximum<In>(line, kind == Normalisation::log_softmax);
}

}  // namespace

HostCall normalise_call(Normalisation kind, const LineGeometry& geometry) {
  return over_lines(geometry, [kind, epsilon = static_cast<float>(geometry.epsilon)](Line line) {
    if (kind == Normalisation::layer_norm) return standardise(line, epsilon);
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
