#include "kernels/cpu/backend.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "kernels/cpu/blocks.hpp"
#include "kernels/plan/live_count.hpp"

namespace vkdrift {
namespace {

constexpr std::size_t guard_size = 4096;

Tensor guarded_tensor(const Buffer& buffer, const NamedTensors& inputs) {
  Tensor tensor(buffer.memory_type(), allocate_bytes(buffer.memory_type().byte_size(), guard_size));
  const auto copy = [&](const Tensor& from) {
    std::copy(from.bytes().begin(), from.bytes().end(), tensor.bytes().begin());
  };
  if (buffer.role == Role::input) copy(input_for(buffer, inputs));
  if (buffer.role == Role::constant) copy(Tensor::filled(buffer.type, buffer.constant));
  return tensor;
}

void poison_elements(Tensor& tensor, Poison kind) {
  fill_zone(tensor.bytes(), 0, contents_word(tensor.dtype(), kind));
}

/// Calls `visit(zone, offset)` for the zones before and after a guarded tensor.
template <typename Visit>
void for_each_zone(Tensor& tensor, Visit visit) {
  for (const auto offset : {-static_cast<std::int64_t>(guard_size), std::ssize(tensor.bytes())}) {
    visit(std::span(tensor.bytes().data() + offset, guard_size), offset);
  }
}

void zero_fill(std::span<Tensor* const> tensors, ThreadPool& pool) {
  const std::span<std::byte> bytes = tensors[0]->bytes();
  pool.for_ranges(bytes.size(), task_size * sizeof(float), [&](std::size_t begin, std::size_t end) {
    std::memset(&bytes[begin], 0, end - begin);
  });
}

class CpuExecution final : public Execution {
 public:
  CpuExecution(ThreadPool& pool, const LiveCount& live, const Plan& plan,
               const NamedTensors& inputs)
      : pool_(pool), plan_(plan), tokens_(plan.buffers.size(), live.token()) {
    for (const Buffer& buffer : plan.buffers) buffers_.push_back(guarded_tensor(buffer, inputs));
    reset({});
    for (const Pass& pass : plan.passes) {
      if (std::holds_alternative<Dispatch>(pass.work)) {
        throw std::logic_error("a CPU plan holds a shader");
      }
      const auto* call = std::get_if<HostCall>(&pass.work);
      Step& step = steps_.emplace_back(Step{pass.phase, call != nullptr ? *call : zero_fill});
      for (const Binding& binding : pass.bindings)
        step.tensors.push_back(&buffers_[binding.buffer]);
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

  Tensor read(BufferId buffer) override { return buffers_.at(buffer).clone(); }

  bool holds(BufferId buffer, std::span<const std::byte> bytes) override {
    return same_bytes(buffers_.at(buffer).bytes(), bytes);
  }

  void reset(Poisons poisons) override {
    poison_ = poisons.zones;
    for (BufferId id = 0; id < buffers_.size(); ++id) {
      if (!plan_.buffers[id].is_given()) poison_elements(buffers_[id], poisons.contents);
      for_each_zone(buffers_[id], [&](std::span<std::byte> zone, std::int64_t offset) {
        fill_zone(zone, offset, word_of(id));
      });
    }
  }

  [[nodiscard]] bool is_guarded() const override { return true; }

  StrayWrites stray_writes(BufferId id) override {
    StrayWrites strays;
    for_each_zone(buffers_.at(id), [&](std::span<std::byte> zone, std::int64_t offset) {
      strays.scan(zone, offset, buffers_[id].dtype(), word_of(id));
    });
    return strays;
  }

 private:
  struct Step {
    Phase phase;
    HostCall call;
    std::vector<Tensor*> tensors;
  };

  [[nodiscard]] std::uint32_t word_of(BufferId id) const {
    return guard_word(buffers_[id].dtype(), id, poison_);
  }

  ThreadPool& pool_;
  const Plan& plan_;
  Poison poison_ = Poison::nan;
  std::vector<LiveCount::Token> tokens_;
  std::vector<Tensor> buffers_;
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
  [[nodiscard]] std::size_t live_buffers() const override { return live_.value(); }

  std::optional<std::string> why_unsupported(const Plan& /*plan*/) override { return std::nullopt; }

  std::unique_ptr<Execution> prepare(const Plan& plan, const NamedTensors& inputs) override {
    return std::make_unique<CpuExecution>(pool_, live_, plan, inputs);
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
