#include "kernels/ops/cast/cpu.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"

namespace vkdrift {
namespace {

/// What is left for the format's own encoding, which rounds to nearest.
double prepared(double x, const Format& to, bool truncates) {
  if (to.kind == Format::Kind::truth) return x;
  if (to.kind == Format::Kind::integer)
    return std::isnan(x) ? 0 : std::trunc(std::clamp(x, to.range[0], to.range[1]));
  if (saturates(to.dtype) && std::abs(x) > to.spacing.largest())
    return std::copysign(to.spacing.largest(), x);
  return truncates && std::isfinite(x) ? x - std::fmod(x, to.spacing.ulp(x)) : x;
}

}  // namespace

HostCall cast_call(DType to, bool truncates) {
  return [&format = format_of(to), truncates](Tensors tensors, ThreadPool& pool) {
    const Tensor& x = *tensors[0];
    Tensor& result = *tensors[1];
    const bool only_rounds = is_float(x.dtype()) && !saturates(format.dtype) && !truncates;
    pool.for_ranges(x.count(), task_size, [&](std::size_t begin, std::size_t end) {
      if (!only_rounds)
        return generate(result, begin, end,
                        [&](std::size_t i) { return prepared(x.get(i), format, truncates); });
      Block<float> spare;
      for_each_block(begin, end, [&](std::size_t first, std::size_t count) {
        store_block(load_block(x, first, count, spare.data()), count, result, first);
      });
    });
  };
}

}  // namespace vkdrift
