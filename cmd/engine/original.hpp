#pragma once

#include "cmd/engine/workload.hpp"
#include "kernels/interpreter/backend.hpp"

namespace vkdrift {

/// Whether a trial runs just what its captured case's program ran.
bool is_original(const Trial& trial);

/// Whether a run of such a trial is as the program's device would have had it.
bool has_captured_subgroups(const Trial& trial, const interpreter::Interpretation& run);

/// A captured case's own shader in the interpreter, with the subgroups of the program's device.
class Original {
 public:
  /// Throws Uninterpretable if it cannot run whole.
  Original(const Trial& trial, const NamedTensors& inputs, Interpreter& interpreter);

  [[nodiscard]] const interpreter::Interpretation& run() const { return *run_; }

 private:
  Plan plan_;
  std::unique_ptr<interpreter::Interpretation> run_;
};

/// Notes whether a device that has run the original gave the program's bytes.
void compare_replay(const Case& source, Execution& replay, ThreadPool& pool, Row& row);

/// Holds what the program got to the `exact` results of its shader.
void judge_program(const Captured& captured, const interpreter::Interpretation& run,
                   const Workload& exact, ThreadPool& pool, Row& row);

/// Whether two captures gave a dispatch the same tensors, so that it must give the same results.
bool have_same_data(const Case& one, const Case& other, const Plan& plan);

/// Then they are two calls of one kernel, if their results differ.
bool runs_same_shaders(const Plan& one, const Plan& other);

/// One that is no longer what its file's name says; or nothing.
std::string changed_input_of(const StoredInputs& inputs);

/// Adds a finding for the first output that `old` would not accept.
void hold_to_old_capture(const Workload& old, std::span<const Tensor> outputs, Row& row);

}  // namespace vkdrift
