#pragma once

#include <optional>

#include "cmd/measure/timing.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

/// The GB/s of a plain copy, bytes read and written, timed like any row: of 2^26 floats on a GPU
/// and 2^24 on a processor, or of as many as the device can bind.
std::optional<double> measure_copy_bandwidth(Backend& backend, Timer& timer, ThreadPool& pool);

}  // namespace vkdrift
