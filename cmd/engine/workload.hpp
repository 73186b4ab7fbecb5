#pragma once

#include <memory>
#include <optional>

#include "cmd/engine/trial.hpp"
#include "cmd/results/row.hpp"

namespace vkdrift {

/// A case's inputs in one precision, with what their output is held to. All variants share it.
class Workload {
 public:
  Workload(const Trial& trial, ThreadPool& pool);

  // The reference points at the inputs.
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;

  [[nodiscard]] bool serves(const Trial& trial) const;
  [[nodiscard]] const NamedTensors& inputs() const { return inputs_; }

  [[nodiscard]] bool uses_expected() const { return expected_.has_value(); }

  /// Compares in parallel. The figures do not depend on the number of threads.
  [[nodiscard]] Drift check(const Tensor& output) const;

 private:
  Trial trial_;
  ThreadPool& pool_;
  NamedTensors inputs_;
  std::optional<Tensor> expected_;
  std::unique_ptr<Reference> reference_;
};

}  // namespace vkdrift
