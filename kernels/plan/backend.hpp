#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "kernels/plan/guards.hpp"
#include "kernels/plan/limits.hpp"
#include "kernels/plan/plan.hpp"

namespace vkdrift {

struct DeviceInfo {
  std::string name;
  std::string driver;
  std::string api;
  std::string type;   ///< "discrete", "integrated", "virtual", "other" or "cpu"
  std::string timer;  ///< "timestamps" or "host"
  /// By their Vulkan names: what the driver says of its arithmetic, and the limits that plans meet.
  std::map<std::string, std::string, std::less<>> advertised;
  LimitsByName limits;
};

struct ShaderFacts {
  std::string hash;  ///< of the SPIR-V and its specialisation constants
  std::size_t instructions = 0;
  bool has_atomics = false;
  std::optional<std::size_t> registers;  ///< per invocation, where the driver tells
};

/// A Plan with its buffers on a device: inputs uploaded, everything else poisoned as by reset({}).
/// The Plan and the Backend must outlive it.
class Execution {
 public:
  virtual ~Execution() = default;

  /// Runs every pass and waits.
  virtual void run() = 0;
  /// Runs one of the Plan's passes and waits.
  virtual void run_pass(std::size_t index) = 0;

  /// Runs one phase `repeats` times, each after the last has finished, and returns the seconds
  /// that they took together. Call run() first.
  virtual double time(Phase phase, std::size_t repeats) = 0;

  /// A buffer's elements as they lie in memory.
  virtual Tensor read(BufferId buffer) = 0;
  /// Whether they are these bytes.
  virtual bool holds(BufferId buffer, std::span<const std::byte> bytes) {
    return same_bytes(read(buffer).bytes(), bytes);
  }

  /// Fills the guard zones, and poisons the scratch and output buffers again.
  virtual void reset(Poisons poisons) = 0;

  /// False where the zones would take a buffer past the device's limit.
  [[nodiscard]] virtual bool is_guarded() const = 0;

  /// What was written to a buffer's guard zones since the last reset.
  virtual StrayWrites stray_writes(BufferId buffer) = 0;

  /// Nothing for one of the Plan's passes that runs no shader.
  [[nodiscard]] virtual std::optional<ShaderFacts> shader_of(const Pass& /*pass*/) const {
    return std::nullopt;
  }
};

/// A device and its caches. It executes any Plan and knows no op. Failures are exceptions.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual const DeviceInfo& device() const = 0;
  [[nodiscard]] virtual const Limits& limits() const = 0;

  /// The feature that the Plan needs and the device lacks, or the limit that it passes.
  virtual std::optional<std::string> why_unsupported(const Plan& plan) = 0;

  /// `inputs` are in the dtypes of the Plan's buffers.
  virtual std::unique_ptr<Execution> prepare(const Plan& plan, const NamedTensors& inputs) = 0;

  /// How many buffers all Executions hold right now.
  [[nodiscard]] virtual std::size_t live_buffers() const = 0;
};

/// The op's tensor for an input buffer. Throws std::logic_error if it is of another type.
const Tensor& input_for(const Buffer& buffer, const NamedTensors& inputs);

}  // namespace vkdrift
