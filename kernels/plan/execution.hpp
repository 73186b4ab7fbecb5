#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/plan/allocations.hpp"
#include "kernels/plan/guards.hpp"
#include "kernels/plan/plan.hpp"

namespace vkdrift {

struct ShaderFacts {
  std::string hash;  ///< of the SPIR-V and its specialisation constants
  std::size_t instructions = 0;
  bool has_atomics = false;
  std::optional<std::size_t> registers;  ///< per invocation, where the driver tells
};

/// A Plan on a device. A back end runs the passes; upload, readback, poison and guards are here.
/// The Plan and the Backend must outlive it.
class Execution {
 public:
  /// Uploads the inputs, and poisons everything else as by reset({}).
  Execution(const Plan& plan, const NamedTensors& inputs, std::shared_ptr<Allocations> held);
  virtual ~Execution() = default;

  /// Runs every pass and waits.
  virtual void run() = 0;

  /// Runs one of the Plan's passes and waits.
  virtual void run_pass(std::size_t index) = 0;

  /// Runs one phase `repeats` times, each after the last has finished, and returns the seconds
  /// that they took together. Call run() first.
  virtual double time(Phase phase, std::size_t repeats) = 0;

  /// False where the zones would take a buffer past the device's limit.
  [[nodiscard]] virtual bool is_guarded() const { return true; }

  /// Nothing for one of the Plan's passes that runs no shader.
  [[nodiscard]] virtual std::optional<ShaderFacts> shader_of(const Pass& /*pass*/) const {
    return std::nullopt;
  }

  /// A view's elements in row-major order.
  Tensor read(ViewId id);

  /// As they lie, in the view's memory_type().
  Tensor read_memory(ViewId id);

  /// The first element of an input or a constant that is no longer as it was given.
  std::optional<std::size_t> first_change(ViewId id);

  /// Fills guard zones and gaps, and poisons scratch and outputs again.
  void reset(Poisons poisons);

  /// What was written since the last reset to the guard zones and gaps around a view.
  StrayWrites stray_writes(ViewId id);

  [[nodiscard]] const Plan& plan() const { return plan_; }

 private:
  [[nodiscard]] bool is_plain(AllocationId id) const;
  [[nodiscard]] std::uint32_t guard_of(AllocationId id) const;

  const Plan& plan_;
  std::shared_ptr<Allocations> held_;
  std::vector<std::vector<ViewId>> views_in_;
  std::map<ViewId, Tensor> given_;
  Poisons poisons_;
};

/// An input's or a constant's values, in the view's type. Throws std::logic_error for an input that
/// is absent.
Tensor given_for(const View& view, const NamedTensors& inputs);
/// Whether one view fills the allocation, so that it need not be put together on the host.
bool is_plain(const Plan& plan, std::span<const ViewId> views);
/// All but its guard zones, up to a whole word, for an allocation with these views.
std::vector<std::byte> starting_bytes(const Plan& plan, std::span<const ViewId> views,
                                      const std::map<ViewId, Tensor>& given, Poisons poisons);

}  // namespace vkdrift
