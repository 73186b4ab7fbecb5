#include "kernels/vulkan/execution.hpp"

#include <map>
#include <optional>
#include <stdexcept>
#include <utility>

#include "kernels/plan/hazards.hpp"
#include "kernels/vulkan/device.hpp"

namespace vkdrift {
namespace {

class VulkanExecution : public Execution {
 public:
  VulkanExecution(const Device& device, Memory& memory, Pipelines& pipelines, const Plan& plan,
                  const NamedTensors& inputs, const std::shared_ptr<DeviceAllocations>& held)
      : Execution(plan, inputs, held), device_(device), allocations_(*held) {
    for (const Pass& pass : plan.passes) {
      if (std::holds_alternative<HostCall>(pass.work)) {
        throw std::logic_error("a Vulkan plan holds a CPU pass");
      }
      if (std::holds_alternative<Dispatch>(pass.work)) {
        dispatches_.try_emplace(&pass, device, memory, pipelines, plan, pass, allocations_);
      }
    }
  }

  void run() override {
    device_.run([&](const Commands& commands) { record_passes(commands, std::nullopt); });
  }

  void run_pass(std::size_t index) override {
    device_.run([&](const Commands& commands) { record_pass(commands, plan().passes.at(index)); });
  }

  double time(Phase phase, std::size_t repeats) override {
    const Recorder record_batch = [&](const Commands& commands) {
      for (std::size_t i = 0; i < repeats; ++i) {
        if (i > 0) record_barrier(commands);
        record_passes(commands, phase);
      }
    };
    return batches_.try_emplace({phase, repeats}, device_, record_batch).first->second.run();
  }

  [[nodiscard]] bool is_guarded() const override { return allocations_.zones() != GuardZones{}; }

  [[nodiscard]] std::optional<ShaderFacts> shader_of(const Pass& pass) const override {
    const auto found = dispatches_.find(&pass);
    if (found == dispatches_.end()) return std::nullopt;
    return found->second.facts();
  }

 private:
  void record_passes(const Commands& commands, std::optional<Phase> only) const {
    HazardTracker hazards(plan());
    for (const Pass& pass : plan().passes) {
      if (only && pass.phase != *only) continue;
      if (hazards.needs_barrier_before(pass)) record_barrier(commands);
      record_pass(commands, pass);
    }
  }

  void record_pass(const Commands& commands, const Pass& pass) const {
    if (std::holds_alternative<Dispatch>(pass.work)) {
      dispatches_.at(&pass).record(commands);
    } else {
      allocations_.record_zeroing(commands, plan().views[pass.bindings.front().view].allocation);
    }
  }

  const Device& device_;
  const DeviceAllocations& allocations_;
  std::map<const Pass*, BoundDispatch> dispatches_;
  std::map<std::pair<Phase, std::size_t>, TimedCommands> batches_;
};

}  // namespace

std::unique_ptr<Execution> prepare_execution(const Device& device, Memory& memory,
                                             Pipelines& pipelines, const Plan& plan,
                                             const NamedTensors& inputs) {
  return std::make_unique<VulkanExecution>(
      device, memory, pipelines, plan, inputs,
      std::make_shared<DeviceAllocations>(device, memory, pipelines, plan));
}

}  // namespace vkdrift
