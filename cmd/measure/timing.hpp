#pragma once

#include "cmd/measure/warm_up.hpp"
#include "cmd/results/row.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

/// Times rows one after another, and keeps a GPU at its working clock meanwhile.
class Timer {
 public:
  /// Times each phase of an Execution that has run once.
  Timing time(Execution& execution, const Plan& plan, const DeviceInfo& device);

  /// The op's time in nanoseconds, from a warm-up alone.
  double glance(Execution& execution, const DeviceInfo& device);

 private:
  double warm_up_seconds(const DeviceInfo& device);
  WarmUpPolicy gpu_warm_up_;
};

}  // namespace vkdrift
