#include "kernels/ops/flushed_inputs.hpp"
#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

namespace vkdrift {

namespace {

bool is_subnormal(float value) {
  return (std::bit_cast<std::uint32_t>(value) & 0x7fff'ffffU) - 1 < 0x007f'ffffU;
}

bool has_subnormal(std::span<const float> values, ThreadPool& pool) {
  std::atomic<bool> found = false;
  pool.for_ranges(values.size(), task_size, [&](std::size_t begin, std::size_t end) {
    const auto part = values.subspan(begin, end - begin);
    if (std::any_of(part.begin(), part.end(), [](float value) { return is_subnormal(value); }))
      found = true;
  });
  return found;
}

std::span<const float> floats_of(const Tensor& tensor) {
  if (tensor.dtype() != DType::f32) return {};
  return {tensor.data<float>(), tensor.count()};
}

NamedTensors flushed(const NamedTensors& inputs) {
  NamedTensors copies;
  for (const auto& [name, input] : inputs) {
    Tensor& copy = copies.emplace(name, input.clone()).first->second;
    const auto values = floats_of(input);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (is_subnormal(values[i])) copy.set(i, std::copysign(0.0F, values[i]));
    }
  }
  return copies;
}

class EitherReading : public Reference {
 public:
  EitherReading(const Op& op, const ReferenceRequest& request)
      : flushed_inputs_(flushed(request.inputs)),
        as_stored_(op.reference(request)),
        as_flushed_(
            op.reference({request.problem, request.precision, flushed_inputs_, request.pool})) {}

  void read(std::size_t first, std::span<Expectation> block) const override {
    as_stored_->read(first, block);
  }

  [[nodiscard]] std::vector<Alternative> alternatives(std::size_t index) const override {
    std::vector<Alternative> answers = as_stored_->alternatives(index);
    Alternative& answer = answers.emplace_back(Alternative{.flushes_input = true});
    as_flushed_->read(index, {&answer.expectation, 1});
    return answers;
  }

 private:
  NamedTensors flushed_inputs_;
  std::unique_ptr<Reference> as_stored_;
  std::unique_ptr<Reference> as_flushed_;
};

}  // namespace

std::unique_ptr<Reference> reference_with_flushing(const Op& op, const ReferenceRequest& request) {
  const bool has_subnormals = std::any_of(
      request.inputs.begin(), request.inputs.end(),
      [&](const auto& input) { return has_subnormal(floats_of(input.second), request.pool); });
  if (!has_subnormals) return op.reference(request);
  return std::make_unique<EitherReading>(op, request);
}

}  // namespace vkdrift
