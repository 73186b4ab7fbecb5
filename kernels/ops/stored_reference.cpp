#include "kernels/ops/stored_reference.hpp"
#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/bounds.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

namespace vkdrift {

namespace {

bool is_subnormal(double value) {
  return value != 0 && std::abs(value) < f32_format.smallest_normal;
}

bool has_subnormal(const Tensor& tensor, ThreadPool& pool) {
  if (!is_subnormal(spacing_of(tensor.dtype()).smallest_subnormal())) return false;
  std::atomic<bool> found = false;
  pool.for_ranges(tensor.count(), task_size, [&](std::size_t begin, std::size_t end) {
    while (begin < end && !is_subnormal(tensor.get(begin))) ++begin;
    if (begin < end) found = true;
  });
  return found;
}

NamedTensors flushed(const NamedTensors& inputs) {
  NamedTensors copies;
  for (const auto& entry : inputs) {
    copies.emplace(entry.first, generate_tensor(entry.second.type(), [&](std::size_t i) {
                     const double value = entry.second.get(i);
                     return is_subnormal(value) ? std::copysign(0.0, value) : value;
                   }));
  }
  return copies;
}

class Rounded : public Reference {
 public:
  Rounded(std::unique_ptr<Reference> exact, DType storage)
      : exact_(std::move(exact)), formats_{DType::f32, storage} {}

  void read(std::size_t first, std::span<Expectation> block) const override {
    exact_->read(first, block);
    for (Expectation& want : block)
      want.bound = std::max(want.bound, formats_.storage_error(want.value, 0));
  }

  [[nodiscard]] std::vector<Alternative> alternatives(std::size_t index) const override {
    return exact_->alternatives(index);
  }

 private:
  std::unique_ptr<Reference> exact_;
  Formats formats_;
};

class EitherReading : public Reference {
 public:
  EitherReading(const Op& op, const ReferenceRequest& request)
      : flushed_inputs_(flushed(request.inputs)),
        as_stored_(stored_reference(op, request)),
        as_flushed_(stored_reference(op, {request.problem, request.precision, flushed_inputs_,
                                          request.pool, request.output})) {}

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

std::unique_ptr<Reference> stored_reference(const Op& op, const ReferenceRequest& request) {
  auto exact = op.outputs.at(request.output).reference(request);
  // A user's op has no bounds, and its output may be in any format.
  if (request.problem.inputs_fit(request.precision) || op.variants.empty() ||
      !is_float(request.problem.outputs[request.output].type.dtype))
    return exact;
  return std::make_unique<Rounded>(std::move(exact), request.precision.storage);
}

std::unique_ptr<Reference> reference_with_flushing(const Op& op, const ReferenceRequest& request) {
  const bool has_subnormals = std::ranges::any_of(
      request.inputs, [&](const auto& input) { return has_subnormal(input.second, request.pool); });
  if (!has_subnormals) return stored_reference(op, request);
  return std::make_unique<EitherReading>(op, request);
}

}  // namespace vkdrift
