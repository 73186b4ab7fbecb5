#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace vkdrift {

/// Does the work `repeats` times and returns the seconds that it took by the device's own clock.
using TimedWork = std::function<double(std::size_t repeats)>;

struct Samples {
  std::size_t batch = 1;
  std::vector<double> ns_per_run;
};

/// Enough for caches, and for a driver that compiles on first use.
constexpr double short_warm_up_seconds = 0.01;

/// The least time of one run during a warm-up, in nanoseconds. It is cheap, and good for ranking.
double fastest_run(const TimedWork& work, double warm_up_seconds);

/// Warms up, picks a batch that dwarfs the timer's floor, and has Google Benchmark take samples.
Samples take_samples(const TimedWork& work, double warm_up_seconds = short_warm_up_seconds);

}  // namespace vkdrift
