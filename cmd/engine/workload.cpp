#include "cmd/engine/workload.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <cstring>
#include "kernels/cpu/blocks.hpp"
#include "kernels/ops/stored_reference.hpp"

namespace vkdrift {
namespace {

Expectation right_answer_at(const Standard& standard, std::size_t element) {
  Expectation right;
  standard.reference.read(element, {&right, 1});
  if (standard.expected != nullptr) right.value = standard.expected->get(element);
  return right;
}

/// Of a sample, the share whose bound is over a quarter of both its value and the typical one.
double loose_share(const Standard& standard, std::size_t count) {
  constexpr std::size_t most_samples = 256;
  const std::size_t samples = std::min(count, most_samples);
  std::vector<Expectation> judged;
  double squares = 0;
  for (std::size_t i = 0; i < samples; ++i) {
    // Off the even steps, which could all fall in one column.
    const Expectation one = right_answer_at(standard, i * count / samples + i % (count / samples));
    if (!std::isfinite(one.value) || !std::isfinite(one.bound)) continue;
    judged.push_back(one);
    squares += one.value * one.value;
  }
  if (squares == 0) return 0;
  const double typical = std::sqrt(squares / static_cast<double>(judged.size()));
  const auto loose = std::ranges::count_if(judged, [&](const Expectation& one) {
    return 4 * one.bound > std::max(std::abs(one.value), typical);
  });
  return static_cast<double>(loose) / static_cast<double>(samples);
}

}  // namespace

Workload::Workload(std::shared_ptr<const StoredInputs> inputs, ThreadPool& pool, Backend* backend,
                   const MakeReference& exact)
    : inputs_(std::move(inputs)),
      trial_(inputs_->made_for),
      problem_(trial_.source->problem),
      pool_(pool) {
  const Trial& trial = trial_;
  const Case& source = *trial.source;
  for (Output& output : problem_.outputs) {
    if (inputs_->conversions.outputs.contains(output.name))
      output.format = inputs_->conversions.outputs.at(output.name);
  }
  // An outside answer holds only for the inputs that it was computed from. With nothing better, it
  // serves for rounded inputs too.
  const bool is_only_answer = source.own_op && !source.reference && !source.is_exact;
  const bool is_reseeded =
      trial.seed != 0 && std::ranges::any_of(source.inputs, [](const auto& input) {
        return input.second.is_random();
      });
  const bool expected_holds = !is_reseeded && (is_only_answer || !inputs_->are_rounded);
  uses_expected_ = !source.expected.empty() && expected_holds;
  is_exact_ = exact && !uses_expected_;
  if (is_exact_) findings_.push_back({Finding::Kind::exact_reference});
  if (uses_expected_) {
    for (const Output& output : outputs())
      expected_.push_back(source.expected.at(output.name).make(trial.seed, pool));
  } else if (source.reference && backend != nullptr) {
    ReferenceRun run = run_reference_variant(trial, inputs_->tensors, *backend);
    expected_ = std::move(run.outputs);
    if (run.fault) findings_.push_back(*run.fault);
  }
  for (std::size_t i = 0; i < expected_.size(); ++i) {
    if (expected_[i].dtype() != stored(i).dtype)
      expected_[i] = expected_[i].converted(stored(i).dtype);
  }
  for (std::size_t i = 0; i < outputs().size(); ++i) {
    references_.push_back(is_exact_ ? exact(outputs()[i].name, stored(i).dtype)
                                    : reference_with_flushing(*source.op, request(i)));
    look_for_blindness(i);
  }
  if (is_only_answer && inputs_->are_rounded) findings_.push_back({Finding::Kind::stale_expected});
}

Standard Workload::standard(std::size_t index) const {
  Standard standard{.reference = *references_.at(index),
                    .expected = expected_.empty() ? nullptr : &expected_[index]};
  const auto& tolerances = trial_.source->tolerances;
  if (const auto own = tolerances.find(trial_.precision.name); own != tolerances.end())
    standard.tolerance = own->second;
  return standard;
}

Tensor Workload::spoiled(std::size_t index, const Shape& shape, const Spoil& spoil) const {
  const Standard held_to = standard(index);
  return generate_tensor({stored(index).dtype, shape}, [&](std::size_t i) {
    const Expectation right = right_answer_at(held_to, i);
    return std::isfinite(right.value) ? spoil(right) : right.value;
  });
}

bool Workload::passes(std::size_t index, const Spoil& spoil) const {
  const TensorType output = stored(index);
  // The first elements nearly always settle it.
  const Shape start{std::min<std::size_t>(output.count(), 1024)};
  return !check(spoiled(index, start, spoil), index).is_wrong() &&
         !check(spoiled(index, output.shape, spoil), index).is_wrong();
}

void Workload::look_for_blindness(std::size_t index) {
  using enum Finding::Kind;
  const TensorType output = stored(index);
  const std::string& name = outputs()[index].name;
  if (output.count() == 0) return;
  const auto times = [](double factor) {
    return [factor](const Expectation& right) { return right.value * factor; };
  };
  if (passes(index, times(0))) {
    const Tensor right = spoiled(index, output.shape, times(1));
    std::size_t others = 0;
    while (others < right.count() && !std::isfinite(right.get(others))) ++others;
    return findings_.push_back({others == right.count() ? nothing_finite : zeros_pass, name});
  }
  if (!is_float(output.dtype)) return;
  if (passes(index, times(NAN))) return findings_.push_back({nan_passes, name});
  if (standard(index).tolerance) return;
  // The spoiled outputs below fail if any part of the tensor is well checked.
  if (const double share = loose_share(standard(index), output.count()); share >= 0.01)
    findings_.push_back({.kind = loose_elements, .subject = name, .value = 100 * share});
  const double epsilon =
      std::max(spacing_of(output.dtype).epsilon, spacing_of(trial_.precision.storage).epsilon);
  const double fault = epsilon == f32_format.epsilon ? 0.001 : std::max(1.0 / 16, 4 * epsilon);
  if (passes(index, times(1 + fault)) || passes(index, times(1 - fault)))
    return findings_.push_back({.kind = scaled_passes, .subject = name, .value = 100 * fault});
  const auto losing = [](double sign) {
    return [sign](const Expectation& right) {
      return right.lost_terms_error != 0 ? right.value + sign * right.lost_terms_error : 0;
    };
  };
  if (passes(index, losing(1)) || passes(index, losing(-1)))
    findings_.push_back({lost_terms_pass, name});
}

Drift Workload::check(const Tensor& output, std::size_t index) const {
  return drift_of(output, standard(index), pool_);
}

bool Workload::meets_vulkan(const Tensor& output, std::size_t index) const {
  const Standard own = standard(index);
  ReferenceRequest wider = request(index);
  if (wider.admits_vulkan() || own.tolerance || is_exact_ || !trial_.source->op->calls_functions)
    return false;
  wider.standard = AccuracyStandard::vulkan;
  return !drift_of(output, {*reference_with_flushing(*trial_.source->op, wider), own.expected},
                   pool_)
              .is_wrong();
}

}  // namespace vkdrift
