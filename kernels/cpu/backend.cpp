#include "kernels/cpu/backend.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "kernels/cpu/blocks.hpp"
#include "kernels/plan/allocations.hpp"

namespace vkdrift {
namespace {

class HostAllocations final : public Allocations {
 public:
  HostAllocations(const Plan& plan, const LiveCount& live)
      : plan_(plan), tokens_(plan.allocations.size(), live.token()) {
    for (const Allocation& wanted : plan.allocations)
      starts_.push_back(allocate_bytes(round_up(wanted.size, word_size), zone_size));
  }

  [[nodiscard]] Tensor memory_of(const View& view) const {
    return {view.memory_type(), starts_[view.allocation]};
  }

  [[nodiscard]] Bounds bounds(AllocationId id) const override {
    const std::size_t size = plan_.allocations[id].size;
    return {.front = zone_size, .writable = size, .end = round_up(size, word_size) + zone_size};
  }

  void fill(std::span<const Fill> fills) override {
    for (const Fill& fill : fills) {
      std::byte* first = starts_[fill.allocation].get() + fill.offset;
      std::fill_n(reinterpret_cast<std::uint32_t*>(first), fill.size / word_size, fill.word);
    }
  }

  void write(AllocationId id, std::size_t offset, std::span<const std::byte> bytes) override {
    std::copy_n(bytes.data(), bytes.size(), starts_[id].get() + offset);
  }

  void read(AllocationId id, std::int64_t offset, std::size_t size, const Reader& take) override {
    take({starts_[id].get() + offset, size}, 0);
  }

 private:
  static constexpr std::size_t zone_size = 4096;

  const Plan& plan_;
  std::vector<LiveCount::Token> tokens_;
  std::vector<std::shared_ptr<std::byte>> starts_;
};

void zero_fill(Tensors tensors, ThreadPool& pool) {
  const std::span<std::byte> bytes = tensors[0]->bytes();
  pool.for_ranges(bytes.size(), task_size * sizeof(float), [&](std::size_t begin, std::size_t end) {
    std::memset(&bytes[begin], 0, end - begin);
  });
}

class CpuExecution final : public Execution {
 public:
  CpuExecution(ThreadPool& pool, const Plan& plan, const NamedTensors& inputs,
               const std::shared_ptr<HostAllocations>& held)
      : Execution(plan, inputs, held), pool_(pool) {
    for (const View& view : plan.views) tensors_.push_back(held->memory_of(view));
    for (const Pass& pass : plan.passes) {
      if (std::holds_alternative<Dispatch>(pass.work) || std::holds_alternative<Copy>(pass.work)) {
        throw std::logic_error("a CPU plan holds a shader");
      }
      const auto* call = std::get_if<HostCall>(&pass.work);
      Step& step = steps_.emplace_back(Step{pass.phase, call != nullptr ? *call : zero_fill});
      for (const Binding& binding : pass.bindings) step.tensors.push_back(&tensors_[binding.view]);
    }
  }

  void run() override {
    for (const Step& step : steps_) step.call(step.tensors, pool_);
  }

  void run_pass(std::size_t index) override { steps_.at(index).call(steps_[index].tensors, pool_); }

  double time(Phase phase, std::size_t repeats) override {
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < repeats; ++i) {
      for (const Step& step : steps_) {
        if (step.phase == phase) step.call(step.tensors, pool_);
      }
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

 private:
  struct Step {
    Phase phase;
    HostCall call;
    std::vector<Tensor*> tensors;
  };

  ThreadPool& pool_;
  std::vector<Tensor> tensors_;
  std::vector<Step> steps_;
};

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(ThreadPool& pool)
      : pool_(pool),
        device_{.name = cpu_name(),
                .driver = "Highway " + vector_target_name(),
                .api = "cpu",
                .type = "cpu",
                .timer = "host"} {}

  [[nodiscard]] const DeviceInfo& device() const override { return device_; }
  [[nodiscard]] const Limits& limits() const override { return limits_; }
  [[nodiscard]] std::size_t live_allocations() const override { return live_.value(); }

  std::optional<std::string> why_unsupported(const Plan& /*plan*/) override { return std::nullopt; }

  std::unique_ptr<Execution> prepare(const Plan& plan, const NamedTensors& inputs) override {
    return std::make_unique<CpuExecution>(pool_, plan, inputs,
                                          std::make_shared<HostAllocations>(plan, live_));
  }

 private:
  ThreadPool& pool_;
  DeviceInfo device_;
  Limits limits_{.backend = BackendKind::cpu};
  LiveCount live_;
};

}  // namespace

std::unique_ptr<Backend> open_cpu_backend(ThreadPool& pool) {
  return std::make_unique<CpuBackend>(pool);
}

}  // namespace vkdrift
