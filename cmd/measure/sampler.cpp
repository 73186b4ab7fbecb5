#include "cmd/measure/sampler.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <stdexcept>
#include <utility>

namespace vkdrift {
namespace {

constexpr double sample_seconds = 500e-6;
constexpr double max_batch = 256;
constexpr double budget_seconds = 0.15;
constexpr double min_samples = 7;
constexpr double max_samples = 31;

struct Schedule {
  std::size_t batch = 1;
  int samples = 0;
  double fastest_seconds = 0;
};

/// `wanted / each` within limits. A coarse timer can make `each` zero.
double fit(double wanted, double each, double low, double high) {
  return each > 0 ? std::clamp(std::ceil(wanted / each), low, high) : high;
}

Schedule warm_up(const TimedWork& work, double warm_up_seconds) {
  // Even the largest batch of a tiny kernel may add next to nothing to the time spent.
  const auto max_rounds = static_cast<std::size_t>(2 * warm_up_seconds / sample_seconds);
  Schedule schedule;
  double per_run = HUGE_VAL;
  double spent = 0;
  for (std::size_t round = 0; round < max_rounds && spent < warm_up_seconds; ++round) {
    const double seconds = work(schedule.batch);
    spent += seconds;
    per_run = std::min(per_run, seconds / static_cast<double>(schedule.batch));
    schedule.batch = static_cast<std::size_t>(fit(sample_seconds, per_run, 1, max_batch));
  }
  const double per_sample = per_run * static_cast<double>(schedule.batch);
  schedule.samples = static_cast<int>(fit(budget_seconds, per_sample, min_samples, max_samples));
  schedule.fastest_seconds = per_run;
  return schedule;
}

/// Keeps each repetition's manual time, and prints nothing.
class Collector : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Iteration) nanoseconds.push_back(run.GetAdjustedRealTime());
    }
  }

  std::vector<double> nanoseconds;
};

}  // namespace

double fastest_run(const TimedWork& work, double warm_up_seconds) {
  return warm_up(work, warm_up_seconds).fastest_seconds * 1e9;
}

Samples take_samples(const TimedWork& work, double warm_up_seconds) {
  const Schedule schedule = warm_up(work, warm_up_seconds);

  // Google Benchmark cannot be unwound through, so a failure waits until it has returned.
  std::exception_ptr failure;
  const auto sample = [&](benchmark::State& state) {
    while (state.KeepRunning()) {
      try {
        if (failure) continue;
        state.SetIterationTime(work(schedule.batch) / static_cast<double>(schedule.batch));
      } catch (...) {
        failure = std::current_exception();
      }
    }
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
  benchmark::RegisterBenchmark("row", sample)
      ->UseManualTime()
      ->Unit(benchmark::kNanosecond)
      ->Iterations(1)
      ->Repetitions(schedule.samples)
      ->ReportAggregatesOnly(false);
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, "all");
  benchmark::ClearRegisteredBenchmarks();

  if (failure) std::rethrow_exception(failure);
  if (collector.nanoseconds.empty()) {
    throw std::runtime_error("Google Benchmark took no samples; unset any BENCHMARK_* variables");
  }
  return {.batch = schedule.batch, .ns_per_run = std::move(collector.nanoseconds)};
}

}  // namespace vkdrift
