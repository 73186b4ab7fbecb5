#include "kernels/ops/rope/geometry.hpp"

#include <cmath>

#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/rope/cpu_vectors.hpp"
#include "kernels/ops/unary/cpu_vectors.hpp"

namespace vkdrift {
namespace {

/// Turns a run of tokens in all heads, which share their angles.
class TokenTurner {
 public:
  TokenTurner(const RopeGeometry& geometry, Tensors tensors, std::size_t capacity,
              bool angles_in_half)
      : geometry_(geometry),
        tensors_(tensors),
        angles_in_half_(angles_in_half),
        given_(capacity * geometry.dim) {
    const double step = -std::log(geometry.base) / static_cast<double>(geometry.pairs);
    for (std::size_t j = 0; j < geometry.pairs; ++j)
      frequencies_.push_back(static_cast<float>(std::exp(step * static_cast<double>(j))));
  }

  void turn(std::size_t batch, std::size_t token, std::size_t tokens) {
    find_angles(batch * geometry_.batch_stride + token, tokens);
    const Tensor& x = *tensors_[0];
    Tensor& result = *tensors_[1];
    const std::size_t count = tokens * geometry_.dim;
    const std::size_t head_size = geometry_.tokens * geometry_.dim;
    for (std::size_t head = 0; head < geometry_.heads; ++head) {
      const std::size_t start =
          (batch * geometry_.heads + head) * head_size + token * geometry_.dim;
      float* results = block_target(result, start, turned_.data());
      turn_rows(geometry_,
                {.x = load_block(x, start, count, given_.data()),
                 .results = results,
                 .rows = tokens,
                 .cosines = cosines_.data(),
                 .sines = sines_.data(),
                 .upcoming = x.bytes().data() + format_of(x.dtype()).size_of(start + head_size),
                 .streams = results != turned_.data() && outgrows_cache(result)});
      store_block(results, count, result, start);
    }
  }

 private:
  void find_angles(std::size_t token, std::size_t tokens) {
    const std::size_t pairs = geometry_.pairs;
    const std::size_t count = tokens * pairs;
    if (geometry_.has_tables) {
      copy_run(*tensors_[2], token * pairs, 1, count, cosines_.data());
      copy_run(*tensors_[3], token * pairs, 1, count, sines_.data());
    } else {
      float* angles = turned_.data();
      for (std::size_t i = 0; i < tokens; ++i) {
        const auto position = tensors_[2]->get<float>(token + i);
        for (std::size_t j = 0; j < pairs; ++j) angles[i * pairs + j] = position * frequencies_[j];
      }
      if (angles_in_half_) std::transform(angles, angles + count, angles, round_to_half);
      vector_function("cos")(angles, cosines_.data(), count, false);
      vector_function("sin")(angles, sines_.data(), count, false);
    }
    for (std::size_t i = 2 * count; geometry_.interleaved && i-- > 0;) {
      cosines_[i] = cosines_[i / 2];
      sines_[i] = sines_[i / 2];
    }
  }

  const RopeGeometry& geometry_;
  Tensors tensors_;
  bool angles_in_half_;
  std::vector<float> frequencies_;
  std::vector<float> given_;
  std::vector<float> turned_ = given_;
  std::vector<float> cosines_ = given_;
  std::vector<float> sines_ = given_;
};

}  // namespace

HostCall rope_call(const RopeGeometry& geometry, bool angles_in_half) {
  return [geometry, angles_in_half](Tensors tensors, ThreadPool& pool) {
    if (tensors[1]->count() == 0) return;
    const std::size_t tokens = std::min(ceil_div(4 * block_size, geometry.dim), geometry.tokens);
    const std::size_t runs = ceil_div(geometry.tokens, tokens);
    pool.for_each_with(
        geometry.batches * runs, ceil_div(task_size, geometry.heads * tokens * geometry.dim),
        [&] { return TokenTurner(geometry, tensors, tokens, angles_in_half); },
        [&](TokenTurner& turner, std::size_t i) {
          const std::size_t token = i % runs * tokens;
          turner.turn(i / runs, token, std::min(tokens, geometry.tokens - token));
        });
  };
}

}  // namespace vkdrift
