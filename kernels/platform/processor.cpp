#include "kernels/platform/processor.hpp"

#include <cpuinfo.h>
#include <sched.h>

#include <algorithm>
#include <fstream>
#include <thread>

namespace vkdrift {

// Saved baselines are matched by this name in full, which the cpuinfo library would shorten.
std::string cpu_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

std::size_t available_threads() {
  if (cpu_set_t set; sched_getaffinity(0, sizeof(set), &set) == 0) return CPU_COUNT(&set);
  return std::max(std::thread::hardware_concurrency(), 1U);
}

std::size_t last_level_cache_size() {
  constexpr std::size_t typical = std::size_t{32} << 20U;
  const std::size_t size = cpuinfo_initialize() ? cpuinfo_get_max_cache_size() : 0;
  return size > 0 ? size : typical;
}

}  // namespace vkdrift
