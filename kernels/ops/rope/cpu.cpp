#include "kernels/ops/rope/geometry.hpp"

#include <cmath>

#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"

namespace vkdrift {
namespace {

/// Turns one token's rows in all heads, which share their angles.
class TokenTurner {
 public:
  TokenTurner(const RopeGeometry& geometry, Tensors tensors, std::span<const float> frequencies,
              bool angles_in_half)
      : geometry_(geometry),
        tensors_(tensors),
        frequencies_(frequencies),
        angles_in_half_(angles_in_half) {}

  void turn(std::size_t batch, std::size_t token) {
    find_angles(batch * geometry_.batch_stride + token);
    for (std::size_t head = 0; head < geometry_.heads; ++head)
      turn_row(((batch * geometry_.heads + head) * geometry_.tokens + token) * geometry_.dim);
  }

 private:
  void find_angles(std::size_t token) {
    for (std::size_t j = 0; j < geometry_.pairs; ++j) {
      if (geometry_.has_tables) {
        cosines_[j] = tensors_[2]->get<float>(token * geometry_.pairs + j);
        sines_[j] = tensors_[3]->get<float>(token * geometry_.pairs + j);
        continue;
      }
      float angle = tensors_[2]->get<float>(token) * frequencies_[j];
      if (angles_in_half_) angle = round_to_half(angle);
      cosines_[j] = std::cos(angle);
      sines_[j] = std::sin(angle);
    }
  }

  void turn_row(std::size_t start) {
    const float* x = load_block(*tensors_[0], start, geometry_.dim, given_.data());
    for (std::size_t j = 0; j < geometry_.pairs; ++j) {
      const std::size_t first = geometry_.first_of(j);
      const std::size_t second = geometry_.second_of(j);
      turned_[first] = x[first] * cosines_[j] - x[second] * sines_[j];
      turned_[second] = x[first] * sines_[j] + x[second] * cosines_[j];
    }
    std::copy(x + 2 * geometry_.pairs, x + geometry_.dim, &turned_[2 * geometry_.pairs]);
    store_block(turned_.data(), geometry_.dim, *tensors_[1], start);
  }

  const RopeGeometry& geometry_;
  Tensors tensors_;
  std::span<const float> frequencies_;
  bool angles_in_half_;
  std::vector<float> cosines_ = std::vector<float>(geometry_.pairs);
  std::vector<float> sines_ = cosines_;
  std::vector<float> given_ = std::vector<float>(geometry_.dim + 1);
  std::vector<float> turned_ = given_;
};

}  // namespace

HostCall rope_call(const RopeGeometry& geometry, bool angles_in_half) {
  return [geometry, angles_in_half](Tensors tensors, ThreadPool& pool) {
    std::vector<float> frequencies(geometry.pairs);
    const double step = -std::log(geometry.base) / static_cast<double>(geometry.pairs);
    for (std::size_t j = 0; j < geometry.pairs; ++j)
      frequencies[j] = static_cast<float>(std::exp(step * static_cast<double>(j)));
    pool.for_ranges(geometry.batches * geometry.tokens,
                    ceil_div(task_size, geometry.heads * geometry.dim),
                    [&](std::size_t begin, std::size_t end) {
                      TokenTurner turner(geometry, tensors, frequencies, angles_in_half);
                      for (std::size_t i = begin; i < end; ++i)
                        turner.turn(i / geometry.tokens, i % geometry.tokens);
                    });
  };
}

}  // namespace vkdrift
