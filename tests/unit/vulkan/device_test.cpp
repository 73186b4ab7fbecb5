#include "kernels/vulkan/device.hpp"

#include "kernels/vulkan/instance.hpp"
#include "kernels/vulkan/memory.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

TEST_CASE("a queue without timestamps is timed by the host") {
  const Instance instance({});
  Capabilities capabilities = describe(instance.physical_devices()[0], instance);
  capabilities.timestamp_bits = 0;
  const Device device(instance.physical_devices()[0], capabilities);
  Memory memory(device);
  const DeviceBuffer buffer = memory.allocate(4);
  TimedCommands fill(device, [&](const vk::raii::CommandBuffer& commands) {
    commands.fillBuffer(buffer.handle(), 0, 4, 42);
  });
  CHECK(fill.run() > 0);
  std::array<std::uint32_t, 1> word{};
  memory.download(buffer, 0, 4, [&](std::span<const std::byte> piece, std::size_t) {
    std::ranges::copy(piece, std::as_writable_bytes(std::span(word)).begin());
  });
  CHECK(word[0] == 42);
}

TEST_CASE("validation reports a missing barrier, so its silence elsewhere means something" *
          doctest::skip(!validation_is_on())) {
  std::string messages;
  const Instance instance([&](const std::string& message) { messages += message; });
  const auto& physical = instance.physical_devices()[0];
  const Device device(physical, describe(physical, instance));
  Memory memory(device);
  const DeviceBuffer buffer = memory.allocate(64);
  CHECK(messages.empty());
  device.execute(device.record([&](const vk::raii::CommandBuffer& commands) {
    commands.fillBuffer(buffer.handle(), 0, 64, 1);
    commands.fillBuffer(buffer.handle(), 0, 64, 2);
  }));
  CHECK_CONTAINS(messages, "SYNC-HAZARD-WRITE-AFTER-WRITE");
}

}  // namespace
}  // namespace vkdrift::test
