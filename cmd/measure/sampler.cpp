#include "cmd/measure/sampler.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <exception>
#include <stdexcept>
#include <utility>

namespace vkdrift {
namespace {

constexpr double sample_seconds = 500e-6;
constexpr double max_batch = 256;
constexpr double round_seconds = 0.003;
constexpr double min_samples = 3;
constexpr double max_samples = 5;

/// `wanted / each` within limits. A coarse timer can make `each` zero.
double fit(double wanted, double each, double low, double high) {
  return each > 0 ? std::clamp(std::ceil(wanted / each), low, high) : high;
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

Schedule warm_up(const TimedWork& work, double seconds) {
  // Even the largest batch of a tiny kernel may add next to nothing to the time spent.
  const auto max_calls = static_cast<std::size_t>(2 * seconds / sample_seconds);
  Schedule schedule;
  double per_run = HUGE_VAL;
  double spent = 0;
  for (std::size_t call = 0; call < max_calls && spent < seconds; ++call) {
    const double taken = work(schedule.batch);
    spent += taken;
    per_run = std::min(per_run, taken / static_cast<double>(schedule.batch));
    // A power of two, so that most runs of a row choose the same.
    schedule.batch =
        std::bit_ceil(static_cast<std::size_t>(fit(sample_seconds, per_run, 1, max_batch)));
  }
  const double per_sample = per_run * static_cast<double>(schedule.batch);
  schedule.samples =
      static_cast<std::size_t>(fit(round_seconds, per_sample, min_samples, max_samples));
  schedule.fastest_ns = per_run * 1e9;
  return schedule;
}

std::vector<double> take_samples(const TimedWork& work, const Schedule& schedule) {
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
      ->Repetitions(static_cast<int>(schedule.samples))
      ->ReportAggregatesOnly(false);
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, "all");
  benchmark::ClearRegisteredBenchmarks();

  if (failure) std::rethrow_exception(failure);
  if (collector.nanoseconds.empty()) {
    throw std::runtime_error("Google Benchmark took no samples; unset any BENCHMARK_* variables");
  }
  return std::move(collector.nanoseconds);
}

}  // namespace vkdrift
