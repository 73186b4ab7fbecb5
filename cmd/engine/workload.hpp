#pragma once

#include <memory>
#include <optional>

#include "cmd/engine/inputs.hpp"
#include "cmd/engine/trial.hpp"
#include "cmd/judge/drift.hpp"
#include "cmd/results/row.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

/// A case's inputs in one precision, with what their output is held to. All variants share it.
class Workload {
 public:
  /// `backend` runs the reference variant of a user's op.
  Workload(std::shared_ptr<const StoredInputs> inputs, ThreadPool& pool, Backend* backend);
  Workload(const Trial& trial, ThreadPool& pool)
      : Workload(std::make_shared<StoredInputs>(trial, pool), pool, nullptr) {}

  [[nodiscard]] const NamedTensors& inputs() const { return inputs_->tensors; }

  [[nodiscard]] bool uses_expected() const { return uses_expected_; }

  /// False for a user's op whose only answer is an expected tensor for other inputs.
  [[nodiscard]] bool can_judge() const { return expected_ || !trial_.source->own_op; }

  /// What is wrong with the case itself, and so with each of its rows.
  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }

  /// Compares in parallel. The figures do not depend on the number of threads.
  [[nodiscard]] Drift check(const Tensor& output) const;

  [[nodiscard]] Standard standard() const;

 private:
  [[nodiscard]] bool try_zeros() const;

  std::shared_ptr<const StoredInputs> inputs_;
  const Trial& trial_;
  ThreadPool& pool_;
  std::optional<Tensor> expected_;
  std::unique_ptr<Reference> reference_;
  bool uses_expected_ = false;
  std::vector<Finding> findings_;
};

}  // namespace vkdrift
