#include "cmd/results/results.hpp"

#include <algorithm>
#include <set>

namespace vkdrift {

const DeviceRecord& Results::device_of(const Row& row) const {
  static const DeviceRecord unknown;
  const DeviceRecord* device = find_named(origin_of(row).devices, row.device);
  return device != nullptr ? *device : unknown;
}

std::vector<DeviceRecord> Results::devices() const {
  std::vector<DeviceRecord> all;
  for (const Origin& origin : origins) {
    for (const DeviceRecord& device : origin.devices) {
      const bool is_known = std::ranges::any_of(all, [&](const DeviceRecord& other) {
        return other.name == device.name && other.driver == device.driver;
      });
      if (!is_known) all.push_back(device);
    }
  }
  return all;
}

bool Results::is_matrix() const {
  std::set<std::string_view> ids;
  return !std::ranges::all_of(rows, [&](const Row& row) { return ids.insert(row.id).second; });
}

bool Results::was_interrupted() const {
  return std::ranges::any_of(origins, [](const Origin& origin) { return origin.interrupted; });
}

void Results::set_bandwidth_share(Row& row) const {
  const double copy = device_of(row).copy_gb_per_s.value_or(0);
  if (row.time && copy > 0) row.time->bandwidth_share = row.time->gb_per_s / copy;
}

bool is_processor(const DeviceRecord& device) {
  if (!device.type.empty()) return device.type == "cpu";
  return device.backend == "cpu" || device.name.starts_with("llvmpipe") ||
         device.name.starts_with("SwiftShader");
}

}  // namespace vkdrift
