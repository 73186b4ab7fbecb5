#include "kernels/platform/processor.hpp"

#include <algorithm>
#include <fstream>
#include <string>

namespace vkdrift {

std::size_t last_level_cache_size() {
  // sysconf reports the sum over all chiplets.
  std::size_t largest = 0;
  for (int index = 0; index < 8; ++index) {
    std::ifstream file("/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index) +
                       "/size");
    std::size_t kibibytes = 0;
    if (file >> kibibytes) largest = std::max(largest, kibibytes << 10U);
  }
  constexpr std::size_t typical = std::size_t{32} << 20U;
  return largest > 0 ? largest : typical;
}

}  // namespace vkdrift
