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

/// Warms up, picks a batch that dwarfs the timer's floor, and has Google Benchmark take samples.
Samples take_samples(const TimedWork& work);

}  // namespace vkdrift
