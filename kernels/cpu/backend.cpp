#include "kernels/cpu/backend.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <vector>

#include "kernels/cpu/blocks.hpp"
#include "kernels/plan/live_count.hpp"
#include "kernels/tensor/poison.hpp"

namespace vkdrift {
namespace {

Tensor initial_contents(const Buffer& buffer, const NamedTensors& inputs) {
  if (buffer.role == Role::input) return input_for(buffer, inputs).clone();
  if (buffer.role == Role::constant) return Tensor::filled(buffer.type, buffer.constant);
  Tensor tensor(buffer.memory_type());
  const std::uint32_t word = poison_word(tensor.dtype());
  tensor.visit([&]<typename Element>(Element* elements) {
    Element poison;
    std::memcpy(static_cast<void*>(&poison), &word, sizeof(poison));
    std::fill_n(elements, tensor.count(), poison);
  });
  return tensor;
}

void zero_fill(std::span<Tensor* const> tensors, ThreadPool& pool) {
  const std::span<std::byte> bytes = tensors[0]->bytes();
  pool.for_ranges(bytes.size(), task_size * sizeof(float), [&](std::size_t begin, std::size_t end) {
    std::memset(&bytes[begin], 0, end - begin);
  });
}

class CpuExecution : public Execution {
 public:
  CpuExecution(ThreadPool& pool, const LiveCount& live, const Plan& plan,
               const NamedTensors& inputs)
      : pool_(pool), tokens_(plan.buffers.size(), live.token()) {
    for (const Buffer& buffer : plan.buffers) buffers_.push_back(initial_contents(buffer, inputs));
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

 private:
  struct Step {
    Phase phase;
    HostCall call;
    std::vector<Tensor*> tensors;
  };

  ThreadPool& pool_;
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

std::string cpu_name() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

std::unique_ptr<Backend> open_cpu_backend(ThreadPool& pool) {
  return std::make_unique<CpuBackend>(pool);
}

}  // namespace vkdrift
