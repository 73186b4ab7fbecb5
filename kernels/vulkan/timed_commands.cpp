#include "kernels/vulkan/device.hpp"

#include <chrono>

namespace vkdrift {

TimedCommands::TimedCommands(const Device& device, const Recorder& recorder) : device_(device) {
  if (device.capabilities().timestamp_bits == 0) {
    commands_ = device.record(recorder);
    return;
  }
  stamps_ =
      device.handle().createQueryPool({.queryType = vk::QueryType::eTimestamp, .queryCount = 2});
  commands_ = device.record([&](const Commands& commands) {
    commands.resetQueryPool(*stamps_, 0, 2);
    commands.writeTimestamp(vk::PipelineStageFlagBits::eBottomOfPipe, *stamps_, 0);
    recorder(commands);
    commands.writeTimestamp(vk::PipelineStageFlagBits::eBottomOfPipe, *stamps_, 1);
  });
}

double TimedCommands::run() {
  const auto start = std::chrono::steady_clock::now();
  device_.execute(commands_);
  const std::chrono::duration<double> on_host = std::chrono::steady_clock::now() - start;
  const Capabilities& device = device_.capabilities();
  if (device.timestamp_bits == 0) return on_host.count();

  constexpr std::size_t size = sizeof(std::uint64_t);
  const auto flags = vk::QueryResultFlagBits::e64 | vk::QueryResultFlagBits::eWait;
  const auto [result, stamps] = stamps_.getResults<std::uint64_t>(0, 2, 2 * size, size, flags);
  return elapsed_seconds(stamps[0], stamps[1], device.timestamp_bits, device.timestamp_period_ns);
}

}  // namespace vkdrift
