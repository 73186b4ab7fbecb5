#pragma once

#include "kernels/interpreter/interpretation.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

/// Runs the Plans that are made for Vulkan, with no device.
class Interpreter final : public Backend {
 public:
  explicit Interpreter(ThreadPool& pool) : pool_(pool) {}

  [[nodiscard]] const DeviceInfo& device() const override { return device_; }
  [[nodiscard]] const Limits& limits() const override { return limits_; }
  [[nodiscard]] std::size_t live_allocations() const override { return live_.value(); }

  /// It shows only as a shader is decoded, and prepare() then throws Uninterpretable.
  std::optional<std::string> why_unsupported(const Plan& /*plan*/) override { return std::nullopt; }

  std::unique_ptr<Execution> prepare(const Plan& plan, const NamedTensors& inputs) override {
    return interpret(plan, inputs, {});
  }

  std::unique_ptr<interpreter::Interpretation> interpret(const Plan& plan,
                                                         const NamedTensors& inputs,
                                                         const interpreter::Options& options) {
    return std::make_unique<interpreter::Interpretation>(
        plan, inputs, std::make_shared<interpreter::Memory>(plan, live_), shaders_, pool_, options);
  }

 private:
  ThreadPool& pool_;
  DeviceInfo device_{.name = std::string(interpreter_name),
                     .driver = "vkdrift",
                     .api = "SPIR-V 1.6",
                     .type = "other",
                     .timer = "host"};
  Limits limits_{.max_image_size = 16384, .byte_storage = true, .cuts_loops_short = false};
  ShaderCache shaders_;
  LiveCount live_;
};

}  // namespace vkdrift
