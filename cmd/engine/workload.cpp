#include "cmd/engine/workload.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "cmd/judge/drift.hpp"
#include "kernels/cpu/blocks.hpp"
#include "kernels/ops/flushed_inputs.hpp"

namespace vkdrift {
namespace {

Tensor in_storage_format(Tensor tensor, const Precision& precision) {
  const DType stored = precision.stored(tensor.dtype());
  return stored == tensor.dtype() ? std::move(tensor) : tensor.converted(stored);
}

bool survives_storage(const Tensor& tensor, const Precision& precision) {
  if (precision.stored(tensor.dtype()) != DType::f16) return true;
  const auto* values = tensor.data<float>();
  return std::all_of(values, values + tensor.count(), [](float value) {
    return round_to_half(value) == value || std::isnan(value);
  });
}

}  // namespace

Workload::Workload(const Trial& trial, ThreadPool& pool) : trial_(trial), pool_(pool) {
  const Case& source = *trial.source;
  // An outside answer holds only for the inputs that it was computed from.
  bool expected_holds = source.expected.has_value();
  for (const auto& [name, input] : source.inputs) {
    Tensor tensor = input.make(trial.seed, pool);
    expected_holds = expected_holds && !(input.is_random() && trial.seed != 0) &&
                     survives_storage(tensor, trial.precision);
    inputs_.emplace(name, in_storage_format(std::move(tensor), trial.precision));
  }
  if (source.expected && expected_holds) {
    expected_ = in_storage_format(source.expected->make(trial.seed, pool), trial.precision);
  }
  reference_ = reference_with_flushing(
      *source.op,
      {.problem = source.problem, .precision = trial.precision, .inputs = inputs_, .pool = pool});
}

bool Workload::serves(const Trial& trial) const {
  return trial.source == trial_.source && trial.precision == trial_.precision &&
         trial.seed == trial_.seed;
}

Drift Workload::check(const Tensor& output) const {
  Standard standard{.reference = *reference_, .expected = expected_ ? &*expected_ : nullptr};
  const auto& tolerances = trial_.source->tolerances;
  if (const auto own = tolerances.find(trial_.precision.name); own != tolerances.end()) {
    standard.tolerance = own->second;
  }
  std::vector<DriftTally> tallies(ceil_div(output.count(), task_size));
  pool_.for_ranges(output.count(), task_size, [&](std::size_t begin, std::size_t end) {
    tallies[begin / task_size] = DriftTally::of(output, standard, begin, end);
  });
  DriftTally total;
  for (const DriftTally& tally : tallies) total.merge(tally);
  return total.finish(output.shape());
}

}  // namespace vkdrift
