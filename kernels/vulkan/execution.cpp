#include "kernels/vulkan/execution.hpp"

#include <map>

#include "kernels/plan/hazards.hpp"
#include "kernels/plan/submissions.hpp"
#include "kernels/platform/signals.hpp"

namespace vkdrift {
namespace {

class VulkanExecution : public Execution {
 public:
  VulkanExecution(const Device& device, Memory& memory, Pipelines& pipelines, const Plan& plan,
                  const NamedTensors& inputs, const std::shared_ptr<DeviceAllocations>& held)
      : Execution(plan, inputs, held),
        device_(device),
        memory_(memory),
        pipelines_(pipelines),
        allocations_(*held) {
    for (const Pass& pass : plan.passes) {
      if (std::holds_alternative<HostCall>(pass.work))
        throw std::logic_error("a Vulkan plan holds a CPU pass");
      if (const auto* dispatch = std::get_if<Dispatch>(&pass.work))
        bind(pass, zones_for(dispatch->shader), guarded_);
    }
    // The registers that count are those without guards.
    if (device.capabilities().has("pipelineExecutableInfo")) bind_unguarded();
  }

  void run() override {
    const bool has_watchdog = device_.capabilities().info.type != "cpu";
    if (has_watchdog && pass_seconds_.empty()) return run_pass_by_pass();
    for (const auto& passes : submissions_of(plan(), std::nullopt, 1, pass_seconds_))
      device_.run(recorder_of(passes, false));
  }

  void run_pass(std::size_t index) override { device_.run(recorder_of({index}, false)); }

  double time(Phase phase, std::size_t repeats) override {
    bind_unguarded();
    std::vector<TimedCommands>& batch = batches_[{phase, repeats}];
    if (batch.empty()) {
      for (const auto& passes : submissions_of(plan(), phase, repeats, pass_seconds_))
        batch.emplace_back(device_, recorder_of(passes, true));
      // A driver may compile on first use, within the timestamps.
      if (!unguarded_.empty() && warmed_.insert(phase).second) run_all(batch);
    }
    return run_all(batch);
  }

  [[nodiscard]] bool is_guarded() const override { return allocations_.zones() != GuardZones{}; }

  [[nodiscard]] std::optional<ShaderFacts> shader_of(const Pass& pass) const override {
    if (!guarded_.contains(&pass)) return std::nullopt;
    return bound(pass, true).facts();
  }

 private:
  using BoundDispatches = std::map<const Pass*, BoundDispatch>;

  [[nodiscard]] GuardZones zones_for(const ShaderId& id) const {
    const CompiledShader& shader = pipelines_.compiled(id);
    GuardZones zones = allocations_.zones();
    if (!shader.guarding.can_move_members) zones.front = 0;
    if (id.robustness == Robustness::zeros && device_.capabilities().can_read_zeros) zones = {};
    zones.poisons_shared_memory = id.own != nullptr;
    if (id.own && !(id.has_robust_images && device_.capabilities().can_read_zeros) &&
        std::ranges::any_of(shader.interface.resources, &Resource::holds_texels))
      zones.image_guards =
          std::ranges::max(transformed(shader.interface.bindings(), &Resource::number)) + 1;
    return zones;
  }

  void bind(const Pass& pass, GuardZones zones, BoundDispatches& dispatches) {
    dispatches.try_emplace(&pass, device_, memory_, pipelines_, plan(), pass, allocations_, zones);
  }

  /// A user's module is timed as it is.
  void bind_unguarded() {
    for (const auto& entry : guarded_) {
      if (std::get<Dispatch>(entry.first->work).shader.own) bind(*entry.first, {}, unguarded_);
    }
  }

  [[nodiscard]] const BoundDispatch& bound(const Pass& pass, bool is_timed) const {
    return (is_timed && unguarded_.contains(&pass) ? unguarded_ : guarded_).at(&pass);
  }

  void run_pass_by_pass() {
    for (std::size_t index = 0; index < plan().passes.size(); ++index) {
      const double start = wall_seconds();
      run_pass(index);
      pass_seconds_.push_back(wall_seconds() - start);
    }
  }

  static double run_all(std::vector<TimedCommands>& batch) {
    double seconds = 0;
    for (TimedCommands& commands : batch) seconds += commands.run();
    return seconds;
  }

  [[nodiscard]] Recorder recorder_of(std::vector<std::size_t> passes, bool is_timed) const {
    return [this, passes = std::move(passes), is_timed](const Commands& commands) {
      std::optional<HazardTracker> hazards(plan());
      for (std::size_t i = 0; i < passes.size(); ++i) {
        const Pass& pass = plan().passes.at(passes[i]);
        const bool repeats = i > 0 && passes[i] <= passes[i - 1];
        if (repeats) hazards.emplace(plan());
        if (hazards->needs_barrier_before(pass) || repeats) record_barrier(commands);
        record_pass(commands, pass, is_timed);
      }
    };
  }

  void record_pass(const Commands& commands, const Pass& pass, bool is_timed) const {
    if (std::holds_alternative<Dispatch>(pass.work)) return bound(pass, is_timed).record(commands);
    const AllocationId first = plan().views[pass.bindings.front().view].allocation;
    if (std::holds_alternative<ZeroFill>(pass.work))
      return allocations_.record_zeroing(commands, first);
    allocations_.record_copy(commands, first, plan().views[pass.bindings.back().view].allocation);
  }

  const Device& device_;
  Memory& memory_;
  Pipelines& pipelines_;
  const DeviceAllocations& allocations_;
  BoundDispatches guarded_;
  BoundDispatches unguarded_;
  std::vector<double> pass_seconds_;  ///< in the first run, on a GPU
  std::set<Phase> warmed_;
  std::map<std::pair<Phase, std::size_t>, std::vector<TimedCommands>> batches_;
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
