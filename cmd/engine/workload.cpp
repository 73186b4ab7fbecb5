#include "cmd/engine/workload.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <cstring>
#include "cmd/engine/own_variants.hpp"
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

Workload::Workload(const Trial& trial, ThreadPool& pool, Backend* backend)
    : trial_(trial), pool_(pool) {
  const Case& source = *trial.source;
  // An outside answer holds only for the inputs that it was computed from.
  bool expected_holds = source.expected.has_value();
  // With nothing better, it serves for rounded inputs too.
  const bool is_only_answer = source.own_op && !source.reference;
  for (const auto& [name, input] : source.inputs) {
    Tensor tensor = input.make(trial.seed, pool);
    const bool is_rounded = expected_holds && !survives_storage(tensor, trial.precision);
    expected_is_stale_ = expected_is_stale_ || (is_rounded && is_only_answer);
    expected_holds = expected_holds && !(input.is_random() && trial.seed != 0) &&
                     (is_only_answer || !is_rounded);
    inputs_.emplace(name, in_storage_format(std::move(tensor), trial.precision));
  }
  if (source.expected && expected_holds) {
    expected_ = in_storage_format(source.expected->make(trial.seed, pool), trial.precision);
    uses_expected_ = true;
  } else if (source.reference && backend != nullptr) {
    ReferenceRun run = run_reference_variant(trial, inputs_, *backend);
    expected_ = in_storage_format(std::move(run.output), trial.precision);
    reference_fault_ = std::move(run.fault);
  }
  reference_ = reference_with_flushing(
      *source.op,
      {.problem = source.problem, .precision = trial.precision, .inputs = inputs_, .pool = pool});
  passes_zeros_ = try_zeros();
}

bool Workload::serves(const Trial& trial) const {
  return trial.source == trial_.source && trial.precision == trial_.precision &&
         trial.seed == trial_.seed;
}

Standard Workload::standard() const {
  Standard standard{.reference = *reference_, .expected = expected_ ? &*expected_ : nullptr};
  const auto& tolerances = trial_.source->tolerances;
  if (const auto own = tolerances.find(trial_.precision.name); own != tolerances.end())
    standard.tolerance = own->second;
  return standard;
}

bool Workload::try_zeros() const {
  const TensorType& output = trial_.source->problem.output;
  const DType dtype = trial_.precision.stored(output.dtype);
  // The first elements nearly always settle it.
  const Tensor start = Tensor::filled({dtype, {std::min<std::size_t>(output.count(), 1024)}}, 0);
  return start.count() > 0 && check(start).mismatches == 0 &&
         check(Tensor::filled({dtype, output.shape}, 0)).mismatches == 0;
}

std::vector<std::string> Workload::constant_inputs() const {
  std::vector<std::string> names;
  for (const auto& [name, input] : inputs_) {
    const auto bytes = input.bytes();
    const std::size_t size = size_of(input.dtype());
    if (input.count() > 1 && std::memcmp(bytes.data(), &bytes[size], bytes.size() - size) == 0)
      names.push_back(name);
  }
  return names;
}

Drift Workload::check(const Tensor& output) const {
  const Standard held_to = standard();
  std::vector<DriftTally> tallies(ceil_div(output.count(), task_size));
  pool_.for_ranges(output.count(), task_size, [&](std::size_t begin, std::size_t end) {
    tallies[begin / task_size] = DriftTally::of(output, held_to, begin, end);
  });
  DriftTally total;
  for (const DriftTally& tally : tallies) total.merge(tally);
  return total.finish(output.shape());
}

}  // namespace vkdrift
