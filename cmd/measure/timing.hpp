#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include "cmd/measure/sampler.hpp"
#include "cmd/measure/warm_up.hpp"
#include "cmd/results/timing.hpp"
#include "kernels/plan/backend.hpp"
#include "kernels/plan/limits.hpp"
#include "kernels/plan/plan.hpp"

namespace vkdrift {

struct CacheOptions {
  bool cold = false;
  std::size_t size = 0;  ///< in bytes; 0 for the usual one of the kind of device
};

/// Takes rounds of samples on one back end, with the calibration workload on either side of each.
class Timer {
 public:
  /// The back end must outlive it.
  explicit Timer(Backend& backend, CacheOptions cache = {});

  /// One round for an Execution that has run once. The first, with a `batch` of 0, chooses the
  /// batch, and times packing and unpacking too.
  Timing round(Execution& execution, const Plan& plan, std::size_t batch = 0);
  /// A round of Phase::op and one of Phase::rival. Their samples are taken in pairs, each in a
  /// random order.
  std::array<Timing, 2> paired_round(Execution& execution, std::size_t batch, std::uint32_t seed);
  /// The op's time in nanoseconds, from a warm-up alone.
  double glance(Execution& execution);
  /// The time of the fixed workload right now, in nanoseconds.
  [[nodiscard]] double calibrate() const;

 private:
  /// A sweep_plan, ready to run.
  struct Sweep {
    Sweep(Backend& backend, std::size_t bytes, std::size_t steps);
    Plan plan;
    std::unique_ptr<Execution> execution;
  };

  double calibrate_at_full_clock();
  std::vector<double> sample(Execution& execution, Phase phase, std::size_t& batch);
  void evict();
  [[nodiscard]] double floor_ns(std::size_t batch) const;

  Backend& backend_;
  CacheOptions cache_;
  WarmUpPolicy gpu_warm_up_;
  Sweep calibration_;
  Sweep least_work_;
  std::vector<std::unique_ptr<Sweep>> evictions_;
};

/// Reads a buffer of `bytes` on all cores, with `steps` of integer arithmetic for each 32 of them.
/// It needs no input, and shares no code with the kernels that it is a yardstick for.
Plan sweep_plan(std::size_t bytes, std::size_t steps, const Limits& limits);

}  // namespace vkdrift
