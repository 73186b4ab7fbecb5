#pragma once

#include "kernels/interpreter/backend.hpp"

namespace vkdrift {

/// What the passes of a user's variant should give, from the interpreter's exact values: once for
/// what the device gave each pass, and once for the case's own inputs.
class ShaderTwins {
 public:
  /// It knows nothing of a Plan that the interpreter cannot run.
  ShaderTwins(const Plan& plan, const NamedTensors& inputs, const Limits& device, ThreadPool& pool);

  /// Before the device runs the pass.
  void run_pass(std::size_t index, Execution& device);

  /// Afterwards. An element that the sample left out is taken to be as in `otherwise`.
  [[nodiscard]] std::optional<std::vector<double>> local(ViewId view,
                                                         std::vector<double> otherwise) const;
  [[nodiscard]] std::optional<std::vector<double>> ideal(ViewId view,
                                                         std::vector<double> otherwise) const;

 private:
  Interpreter interpreter_;
  std::unique_ptr<interpreter::Interpretation> local_;
  std::unique_ptr<interpreter::Interpretation> ideal_;
  bool has_ideal_inputs_ = true;
};

}  // namespace vkdrift
