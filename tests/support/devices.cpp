#include "tests/support/devices.hpp"

#include <memory>
#include <utility>

#include "kernels/cpu/backend.hpp"
#include "kernels/vulkan/backend.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string& validation_messages() {
  static std::string messages;
  return messages;
}

Backend& open_vulkan() {
  VulkanOptions options{.device = environment("VKDRIFT_TEST_DEVICE", "")};
  if (validation_is_on()) {
    options.on_validation_message = [](const std::string& message) {
      validation_messages() += message + '\n';
    };
  }
  // Never closed: at exit, the driver's and the layer's own statics may go first.
  static Backend* const opened = open_vulkan_backend(options).release();
  return *opened;
}

}  // namespace

ThreadPool& pool() {
  static ThreadPool threads(4);
  return threads;
}

Backend& backend(BackendKind kind) {
  static const std::unique_ptr<Backend> cpu = open_cpu_backend(pool());
  return kind == BackendKind::cpu ? *cpu : open_vulkan();
}

bool validation_is_on() { return environment("VKDRIFT_TEST_VALIDATION", "") != "no"; }

std::string take_validation_messages() { return std::exchange(validation_messages(), ""); }

}  // namespace vkdrift::test
