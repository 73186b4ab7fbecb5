#include "kernels/vulkan/backend.hpp"

#include <fmt/core.h>

#include "kernels/vulkan/device.hpp"
#include "kernels/vulkan/execution.hpp"
#include "kernels/vulkan/instance.hpp"
#include "kernels/vulkan/memory.hpp"
#include "kernels/vulkan/pipelines.hpp"

namespace vkdrift {
namespace {

std::vector<Capabilities> describe_all(const Instance& instance) {
  return transformed(instance.physical_devices(),
                     [&](const auto& physical) { return describe(physical, instance); });
}

Device open_device(const Instance& instance, const std::string& wanted) {
  const std::vector<Capabilities> devices = describe_all(instance);
  const auto index = choose_device(devices, wanted);
  if (!index) {
    std::string message = fmt::format("no Vulkan device matches '{}'; choose from:", wanted);
    for (std::size_t i = 0; i < devices.size(); ++i) {
      message += fmt::format("\n  {}: {}", i, devices[i].info.name);
    }
    throw NoSuchDevice(message);
  }
  const Capabilities& chosen = devices[*index];
  if (!chosen.unusable.empty()) {
    throw VulkanUnavailable(fmt::format("{} {}", chosen.info.name, chosen.unusable));
  }
  return {instance.physical_devices()[*index], chosen};
}

class VulkanBackend : public Backend {
 public:
  explicit VulkanBackend(const VulkanOptions& options)
      : instance_(options.on_validation_message),
        device_(open_device(instance_, options.device)),
        limits_(planning_limits(device_.capabilities())),
        memory_(device_),
        pipelines_(device_, shaders_) {}

  [[nodiscard]] const DeviceInfo& device() const override { return device_.capabilities().info; }
  [[nodiscard]] const Limits& limits() const override { return limits_; }
  [[nodiscard]] std::size_t live_allocations() const override { return memory_.live_allocations(); }

  std::optional<std::string> why_unsupported(const Plan& plan) override {
    return vkdrift::why_unsupported(device_.capabilities(), plan, shaders_);
  }

  std::unique_ptr<Execution> prepare(const Plan& plan, const NamedTensors& inputs) override {
    return prepare_execution(device_, memory_, pipelines_, plan, inputs);
  }

 private:
  Instance instance_;
  Device device_;
  Limits limits_;
  ShaderCache shaders_;
  Memory memory_;
  Pipelines pipelines_;
};

}  // namespace

std::vector<Capabilities> list_vulkan_devices() { return describe_all(Instance({})); }

std::unique_ptr<Backend> open_vulkan_backend(const VulkanOptions& options) {
  try {
    return std::make_unique<VulkanBackend>(options);
  } catch (const vk::SystemError& error) {
    throw VulkanUnavailable(fmt::format("the Vulkan device cannot be opened: {}", error.what()));
  }
}

}  // namespace vkdrift
