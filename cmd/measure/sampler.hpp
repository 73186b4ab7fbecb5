#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace vkdrift {

/// Does the work `repeats` times and returns the seconds that it took by the device's own clock.
using TimedWork = std::function<double(std::size_t repeats)>;

struct Schedule {
  std::size_t batch = 1;    ///< runs per sample, so many that they dwarf the timer's floor
  std::size_t samples = 1;  ///< per round
  double fastest_ns = 0;    ///< the least time of one run so far; cheap, and good for ranking
};

/// Enough for caches, and for a driver that compiles on first use.
constexpr double short_warm_up_seconds = 0.01;

/// Runs the work for that long, and learns how to sample it.
Schedule warm_up(const TimedWork& work, double seconds = short_warm_up_seconds);

/// Has Google Benchmark take the samples, each as the nanoseconds of one run.
std::vector<double> take_samples(const TimedWork& work, const Schedule& schedule);

}  // namespace vkdrift
