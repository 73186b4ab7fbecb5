#include "cmd/measure/timing.hpp"

#include <utility>

#include "cmd/measure/sampler.hpp"
#include "cmd/measure/statistics.hpp"

namespace vkdrift {

double Timer::warm_up_seconds(const DeviceInfo& device) {
  return device.type == "cpu" ? short_warm_up_seconds
                              : gpu_warm_up_.seconds_at(std::chrono::steady_clock::now());
}

double Timer::glance(Execution& execution, const DeviceInfo& device) {
  return fastest_run([&](std::size_t repeats) { return execution.time(Phase::op, repeats); },
                     warm_up_seconds(device));
}

Timing Timer::time(Execution& execution, const Plan& plan, const DeviceInfo& device) {
  const auto sample = [&](Phase phase) {
    return take_samples([&](std::size_t repeats) { return execution.time(phase, repeats); },
                        warm_up_seconds(device));
  };
  const auto median_of = [&](Phase phase) -> std::optional<double> {
    if (!plan.has(phase)) return std::nullopt;
    return estimate_median(sample(phase).ns_per_run).median;
  };

  // A free reshape has no pass to time.
  Samples samples = plan.has(Phase::op) ? sample(Phase::op) : Samples{.ns_per_run = {0}};
  const MedianEstimate estimate = estimate_median(samples.ns_per_run);
  const auto bytes = static_cast<double>(plan.essential_bytes());
  return {.median_ns = estimate.median,
          .ci95_ns = estimate.interval,
          .samples_ns = std::move(samples.ns_per_run),
          .batch = samples.batch,
          .gb_per_s = plan.has(Phase::op) ? bytes / estimate.median : 0,
          .pack_ns = median_of(Phase::pack),
          .unpack_ns = median_of(Phase::unpack)};
}

}  // namespace vkdrift
