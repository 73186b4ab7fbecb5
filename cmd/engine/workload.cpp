#include "cmd/engine/workload.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <cstring>
#include "kernels/cpu/blocks.hpp"
#include "kernels/ops/stored_reference.hpp"

namespace vkdrift {

Workload::Workload(std::shared_ptr<const StoredInputs> inputs, ThreadPool& pool, Backend* backend)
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
  const bool is_only_answer = source.own_op && !source.reference;
  const bool is_reseeded =
      trial.seed != 0 && std::ranges::any_of(source.inputs, [](const auto& input) {
        return input.second.is_random();
      });
  const bool expected_holds = !is_reseeded && (is_only_answer || !inputs_->are_rounded);
  uses_expected_ = !source.expected.empty() && expected_holds;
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
    references_.push_back(reference_with_flushing(
        *source.op, {problem_, trial.precision, inputs_->tensors, pool, i}));
    if (passes_zeros(i)) findings_.push_back({Finding::Kind::zeros_pass, outputs()[i].name});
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

bool Workload::passes_zeros(std::size_t index) const {
  const TensorType output = stored(index);
  const DType dtype = output.dtype;
  // The first elements nearly always settle it.
  const Tensor start = Tensor::filled({dtype, {std::min<std::size_t>(output.count(), 1024)}}, 0);
  return start.count() > 0 && check(start, index).mismatches == 0 &&
         check(Tensor::filled({dtype, output.shape}, 0), index).mismatches == 0;
}

Drift Workload::check(const Tensor& output, std::size_t index) const {
  const Standard held_to = standard(index);
  std::vector<DriftTally> tallies(ceil_div(output.count(), task_size));
  pool_.for_ranges(output.count(), task_size, [&](std::size_t begin, std::size_t end) {
    tallies[begin / task_size] = DriftTally::of(output, held_to, begin, end);
  });
  DriftTally total;
  for (const DriftTally& tally : tallies) total.merge(tally);
  return total.finish(output.shape());
}

}  // namespace vkdrift
