#include "kernels/ops/flushed_inputs.hpp"

#include <algorithm>
#include <cmath>

namespace vkdrift {

namespace {

bool is_subnormal(float value) { return std::fpclassify(value) == FP_SUBNORMAL; }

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
  const bool has_subnormals =
      std::any_of(request.inputs.begin(), request.inputs.end(), [](const auto& input) {
        const auto values = floats_of(input.second);
        return std::any_of(values.begin(), values.end(), is_subnormal);
      });
  if (!has_subnormals) return op.reference(request);
  return std::make_unique<EitherReading>(op, request);
}

}  // namespace vkdrift
