#pragma once

#include <memory>
#include <optional>

#include "cmd/engine/inputs.hpp"
#include "cmd/engine/trial.hpp"
#include "cmd/judge/drift.hpp"
#include "cmd/results/finding.hpp"
#include "cmd/results/row.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

/// A case's inputs in one precision, with what their outputs are held to. All variants share it.
class Workload {
 public:
  using MakeReference =
      std::function<std::unique_ptr<Reference>(const std::string& output, DType stored)>;

  /// `backend` runs the reference variant of a user's op. `exact` replaces the op's reference.
  Workload(std::shared_ptr<const StoredInputs> inputs, ThreadPool& pool, Backend* backend,
           const MakeReference& exact = {});
  Workload(const Trial& trial, ThreadPool& pool)
      : Workload(std::make_shared<StoredInputs>(trial, pool), pool, nullptr) {}

  [[nodiscard]] const NamedTensors& inputs() const { return inputs_->tensors; }

  /// The methods that take an `index` count among these.
  [[nodiscard]] const std::vector<Output>& outputs() const { return problem_.outputs; }
  [[nodiscard]] TensorType stored(std::size_t index) const {
    return outputs()[index].stored(trial_.precision);
  }
  [[nodiscard]] bool uses_expected() const { return uses_expected_; }

  /// False for a user's op whose only answer is an expected tensor for other inputs.
  [[nodiscard]] bool can_judge() const {
    return !expected_.empty() || !trial_.source->own_op || is_exact_;
  }
  [[nodiscard]] bool is_exact() const { return is_exact_; }
  /// Whether the reference is that of one op that leaves no room for an approximation.
  [[nodiscard]] bool is_plain_arithmetic() const {
    return !is_exact_ && !trial_.source->chain && !trial_.source->op->calls_functions;
  }

  /// What is wrong with the case itself, and so with each of its rows.
  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }

  [[nodiscard]] Drift check(const Tensor& output, std::size_t index = 0) const;

  /// Whether the standard `vulkan` would accept what the trial's own does not.
  [[nodiscard]] bool meets_vulkan(const Tensor& output, std::size_t index) const;
  /// For the references of the case's op, or of its steps.
  [[nodiscard]] ReferenceRequest request(std::size_t index = 0) const {
    return {problem_, trial_.precision, inputs_->tensors,           pool_,
            index,    trial_.standard,  inputs_->conversions.inputs};
  }
  /// Those that are each held to their bound. None under a tolerance, which replaces all bounds.
  [[nodiscard]] const Steps* judged_steps() const {
    return trial_.source->chain && !standard(0).tolerance && !is_exact_
               ? &trial_.source->chain->steps()
               : nullptr;
  }
  [[nodiscard]] Standard standard(std::size_t index) const;

 private:
  using Spoil = std::function<double(const Expectation& right)>;
  /// From the first element on.
  [[nodiscard]] Tensor spoiled(std::size_t index, const Shape& shape, const Spoil& spoil) const;
  [[nodiscard]] bool passes(std::size_t index, const Spoil& spoil) const;
  void look_for_blindness(std::size_t index);

  std::shared_ptr<const StoredInputs> inputs_;
  const Trial& trial_;
  Problem problem_;  ///< with the formats that the variant gives the outputs
  ThreadPool& pool_;
  std::vector<Tensor> expected_;
  std::vector<std::unique_ptr<Reference>> references_;
  bool uses_expected_ = false;
  bool is_exact_ = false;
  std::vector<Finding> findings_;
};

/// Compiles and reflects the shaders of every user's variant among the trials, without a device.
/// Throws a UsageError that lists the first mistake of each variant.
void check_own_variants(const std::vector<Trial>& trials);

struct ReferenceRun {
  std::vector<Tensor> outputs;
  std::optional<Finding> fault;  ///< why it cannot be trusted, if so
};

/// Runs a case's reference variant on inputs in the trial's storage format, in f32 if it can.
ReferenceRun run_reference_variant(const Trial& trial, const NamedTensors& inputs,
                                   Backend& backend);

}  // namespace vkdrift
