#pragma once

#include <deque>
#include <memory>

#include "kernels/interpreter/dispatcher.hpp"
#include "kernels/interpreter/elements.hpp"
#include "kernels/interpreter/memory.hpp"
#include "kernels/interpreter/sites.hpp"
#include "kernels/plan/execution.hpp"
#include "kernels/shader/cache.hpp"

namespace vkdrift::interpreter {

struct Options {
  std::size_t subgroup_size = 32;  ///< for the shaders that require none
  /// The passes share its budget.
  Sample sample;
  PerturbedLine perturbed;
};

/// A Plan in the interpreter, with all that was seen as it ran.
class Interpretation final : public Execution {
 public:
  /// Throws Uninterpretable.
  Interpretation(const Plan& plan, const NamedTensors& inputs,
                 const std::shared_ptr<Memory>& memory, ShaderCache& shaders, ThreadPool& pool,
                 const Options& options);

  /// It stops at a pass that cannot finish.
  void run() override { run_beside(nullptr); }
  /// What a sample leaves out of a pass comes from the device, which is left as after its run().
  void run_beside(Execution* device);
  void run_pass(std::size_t index) override;
  /// Throws std::logic_error.
  double time(Phase phase, std::size_t repeats) override;

  /// Has a pass start from what a device holds.
  void adopt_bindings(std::size_t pass, Execution& device);

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Observations& seen() const { return seen_; }
  [[nodiscard]] const Sites& sites() const { return sites_; }
  /// Of the users' shaders, if there are any.
  [[nodiscard]] const Coverage& coverage() const { return coverage_; }
  /// Whether every workgroup of every pass so far has run.
  [[nodiscard]] bool is_whole() const { return is_whole_; }
  [[nodiscard]] bool has_own() const { return has_own_; }
  [[nodiscard]] std::vector<const Program*> programs() const;
  [[nodiscard]] Elements elements(ViewId id) const {
    return {plan().views[id], (*memory_)[plan().views[id].allocation]};
  }

 private:
  [[nodiscard]] bool counts(const Program& program) const { return program.is_own || !has_own_; }
  [[nodiscard]] Buffer& buffer_of(Binding binding) const {
    return (*memory_)[plan().views[binding.view].allocation];
  }
  void run_program(std::size_t index, const Program& program);
  void check_size() const;
  void note_undefined_outputs();

  std::shared_ptr<Memory> memory_;
  ThreadPool& pool_;
  Options options_;
  Sites sites_;
  std::deque<Buffer> argument_blocks_;
  std::map<std::size_t, Program> programs_;  ///< by pass
  bool has_own_ = false;
  Observations seen_;
  Coverage coverage_;
  bool is_whole_ = true;
  /// Brings the device to the end of a pass, and returns it.
  std::function<Execution*(std::size_t pass)> device_after_;
};

}  // namespace vkdrift::interpreter
