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

/// Another reference, with `change` applied to every answer.
class Changed : public Reference {
 public:
  using Change = std::function<void(Expectation&)>;
  Changed(std::unique_ptr<Reference> exact, Change change)
      : exact_(std::move(exact)), change_(std::move(change)) {}

  void read(std::size_t first, std::span<Expectation> block) const override {
    exact_->read(first, block);
    std::ranges::for_each(block, change_);
  }

  [[nodiscard]] std::vector<Alternative> alternatives(std::size_t index) const override {
    std::vector<Alternative> answers = exact_->alternatives(index);
    for (Alternative& answer : answers) change_(answer.expectation);
    return answers;
  }

 private:
  std::unique_ptr<Reference> exact_;
  Change change_;
};

/// Adds a rounding to a float's bound, and wraps an integer.
Changed::Change storing(DType from, DType to) {
  if (is_float(to)) {
    const Formats formats{spacing_of(to).holds(spacing_of(from)) ? to : from, to};
    return [formats](Expectation& want) {
      want.bound += formats.storage_error(want.value, want.bound);
    };
  }
  const auto [lowest, highest] = format_of(to).range;
  return [lowest = lowest, span = highest - lowest + 1](Expectation& want) {
    want.value -= std::floor((want.value - lowest) / span) * span;
  };
}

class EitherReading : public Reference {
 public:
  EitherReading(const Op& op, const ReferenceRequest& request)
      : flushed_inputs_(flushed(request.inputs)),
        as_stored_(stored_reference(op, request)),
        as_flushed_(
            stored_reference(op, {request.problem, request.precision, flushed_inputs_, request.pool,
                                  request.output, request.standard, request.conversions})) {}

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
  const Output& output = request.problem.outputs.at(request.output);
  const auto& make = op.outputs.at(request.output).reference;
  // A user's op has no bounds, and its output may be in any format.
  if (op.variants.empty()) return make(request);
  const DType stored = output.stored(request.precision).dtype;
  if (output.format) {
    Problem plain = request.problem;
    const Precision precision = plain.drop_formats(request.precision);
    return std::make_unique<Changed>(
        stored_reference(op, {plain, precision, request.inputs, request.pool, 0, request.standard}),
        storing(precision.stored(output.type.dtype), stored));
  }
  const bool has_wide_integers = !std::ranges::all_of(
      request.problem.inputs, [](const auto& input) { return is_computable(input.second.dtype); });
  if (is_integer(stored) && has_wide_integers)
    return std::make_unique<Changed>(make(request), storing(stored, stored));
  if (!is_float(stored) || request.problem.inputs_fit(request.precision)) return make(request);
  return std::make_unique<Changed>(
      make(request), [formats = Formats{DType::f32, stored}](Expectation& want) {
        want.bound = std::max(want.bound, formats.storage_error(want.value, 0));
      });
}

std::unique_ptr<Reference> reference_with_flushing(const Op& op, const ReferenceRequest& request) {
  const bool has_subnormals = std::ranges::any_of(
      request.inputs, [&](const auto& input) { return has_subnormal(input.second, request.pool); });
  if (!has_subnormals) return stored_reference(op, request);
  return std::make_unique<EitherReading>(op, request);
}

}  // namespace vkdrift
