#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "cmd/commands/commands.hpp"
#include "cmd/report/table.hpp"
#include "kernels/vulkan/backend.hpp"
#include "kernels/vulkan/capabilities.hpp"

namespace vkdrift {
namespace {

std::string render_details(const Capabilities& device, const Palette& palette) {
  constexpr std::size_t mebibyte = std::size_t{1} << 20U;
  Table table({Align::left, Align::left});
  const auto add = [&](std::string label, std::string text) {
    table.add({{std::move(label), Tone::faint}, {std::move(text)}});
  };
  add("type", device.info.type);
  add("driver", device.info.driver);
  add("Vulkan", device.info.api);
  if (!device.unusable.empty()) {
    add("unusable", device.unusable);
    return table.render(palette);
  }
  add("timer", device.info.timer);
  add("memory", fmt::format("{} MiB, up to {} MiB per buffer", device.device_memory / mebibyte,
                            device.largest_buffer() / mebibyte));
  add("workgroups",
      fmt::format("up to {} invocations and {} shared bytes; subgroups of {}",
                  device.info.limits.at("maxComputeWorkGroupInvocations"),
                  device.info.limits.at("maxComputeSharedMemorySize"), device.subgroup_size));
  std::string label = "features";
  std::string line;
  for (const std::string& feature : device.features) {
    if (!line.empty() && line.size() + feature.size() > 84)
      add(std::exchange(label, ""), std::exchange(line, ""));
    line += (line.empty() ? "" : " ") + feature + (feature == *device.features.rbegin() ? "" : ",");
  }
  add(label, line);
  return table.render(palette);
}

ExitCode show_devices() {
  const Palette palette = Palette::for_standard_output();
  const std::vector<Capabilities> devices = list_vulkan_devices();
  const auto best = choose_device(devices, "");
  for (std::size_t i = 0; i < devices.size(); ++i) {
    std::cout << fmt::format("{}: {}{}\n", i, palette.paint(devices[i].info.name, Tone::strong),
                             i == best ? " (default)" : "")
              << render_details(devices[i], palette);
  }
  return ExitCode::ok;
}

}  // namespace

Command devices_command() {
  return {"devices", "Vulkan devices and what they offer", {}, show_devices};
}

}  // namespace vkdrift
