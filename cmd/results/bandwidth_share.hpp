#pragma once

#include "cmd/results/results.hpp"

namespace vkdrift {

/// Does nothing to a row without a time, or from a device whose copy was not measured.
inline void set_bandwidth_share(Row& row, const DeviceRecord& device) {
  const double copy = device.copy_gb_per_s.value_or(0);
  if (row.time && copy > 0) row.time->bandwidth_share = row.time->gb_per_s / copy;
}

}  // namespace vkdrift
