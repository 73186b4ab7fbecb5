#include "cmd/measure/timing.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include "cmd/measure/rounds.hpp"
#include "cmd/measure/statistics.hpp"
#include "kernels/platform/processor.hpp"

namespace vkdrift {

namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
constexpr double rewarm_seconds = 0.001;
constexpr double floor_ratio = 3;

bool is_gpu(const Backend& backend) { return backend.device().type != "cpu"; }

CacheOptions with_size(CacheOptions cache, const Backend& backend) {
  // Vulkan does not tell. Integrated GPUs often share the processor's.
  constexpr std::size_t of_a_card = 64 * mebibyte;
  if (cache.size == 0)
    cache.size = backend.device().type == "discrete" ? of_a_card : last_level_cache_size();
  return cache;
}

std::size_t footprint(const Plan& plan) {
  std::vector<bool> is_used(plan.views.size());
  std::size_t bytes = 0;
  for (const Pass& pass : plan.passes) {
    for (const Binding& binding : pass.bindings) {
      if (pass.phase != Phase::op || is_used[binding.view]) continue;
      is_used[binding.view] = true;
      bytes += plan.views[binding.view].memory_type().byte_size();
    }
  }
  return bytes;
}

}  // namespace

Timer::Sweep::Sweep(Backend& backend, std::size_t bytes, std::size_t steps)
    : plan(sweep_plan(bytes, steps, backend.limits())), execution(backend.prepare(plan, {})) {
  execution->run();
}

// Baselines hold the calibration's times, so its sizes must not change. It takes some 100 µs.
Timer::Timer(Backend& backend, CacheOptions cache)
    : backend_(backend),
      cache_(with_size(cache, backend)),
      calibration_(backend, (is_gpu(backend) ? 16 : 1) * mebibyte,
                   backend.device().type == "discrete" ? 1024 : 16),
      least_work_(backend, 1, 0) {}

double Timer::calibrate() const {
  // The sum and not the least, since a neighbour that takes a core shows only in some of them.
  constexpr std::size_t runs = 2;
  calibration_.execution->time(Phase::op, 1);
  return calibration_.execution->time(Phase::op, runs) / runs * 1e9;
}

double Timer::calibrate_at_full_clock() {
  const double now = calibrate();
  if (!is_gpu(backend_) || !gpu_warm_up_.needs_load(now, std::chrono::steady_clock::now()))
    return now;
  warm_up([&](std::size_t repeats) { return calibration_.execution->time(Phase::op, repeats); },
          WarmUpPolicy::load.count());
  return calibrate();
}

void Timer::evict() {
  // Reads leave no dirty lines for the kernel to write back. Every device can bind this much.
  constexpr std::size_t piece = 64 * mebibyte;
  while (evictions_.size() * piece < 3 * cache_.size)
    evictions_.push_back(std::make_unique<Sweep>(backend_, piece, 0));
  for (const auto& sweep : evictions_) sweep->execution->time(Phase::op, 1);
}

double Timer::floor_ns(std::size_t batch) const {
  const std::size_t runs = std::min<std::size_t>(batch, 16);
  const auto once = [&] { return least_work_.execution->time(Phase::op, runs); };
  return median_of({once(), once(), once()}) / static_cast<double>(runs) * 1e9;
}

double Timer::glance(Execution& execution) {
  calibrate_at_full_clock();
  return warm_up([&](std::size_t repeats) { return execution.time(Phase::op, repeats); })
      .fastest_ns;
}

std::vector<double> Timer::sample(Execution& execution, Phase phase, std::size_t& batch) {
  const TimedWork work = [&](std::size_t repeats) { return execution.time(phase, repeats); };
  Schedule schedule = warm_up(work, batch == 0 ? short_warm_up_seconds : rewarm_seconds);
  if (batch == 0) batch = cache_.cold ? 1 : schedule.batch;
  schedule.batch = batch;
  if (!cache_.cold) return take_samples(work, schedule);
  schedule.samples = std::min<std::size_t>(schedule.samples, 3);
  return take_samples(
      [&](std::size_t repeats) {
        evict();
        return work(repeats);
      },
      schedule);
}

std::array<Timing, 2> Timer::paired_round(Execution& execution, std::size_t batch,
                                          std::uint32_t seed) {
  constexpr std::array phases{Phase::op, Phase::rival};
  constexpr double paired_seconds = 0.008;
  const double before = calibrate_at_full_clock();
  std::mt19937 dice(seed);
  double pair_seconds = 0;
  const std::size_t first = dice() % 2;
  for (const std::size_t side : {first, 1 - first})
    pair_seconds += execution.time(phases[side], batch);
  const auto pairs =
      static_cast<std::size_t>(std::clamp(paired_seconds / (pair_seconds + 1e-9), 1.0, 5.0));

  std::vector<std::size_t> sides;
  const std::vector<double> samples = take_samples(
      [&](std::size_t repeats) {
        sides.push_back(sides.size() % 2 == 0 ? dice() % 2 : 1 - sides.back());
        if (cache_.cold) evict();
        return execution.time(phases[sides.back()], repeats);
      },
      {.batch = batch, .samples = 2 * pairs});
  const Timing blank{.rounds = {{pairs, (before + calibrate()) / 2}}};
  std::array times{blank, blank};
  for (std::size_t i = 0; i < samples.size(); ++i)
    times[sides.at(i)].samples_ns.push_back(samples[i]);
  return times;
}

Timing Timer::round(Execution& execution, const Plan& plan, std::size_t batch) {
  const bool is_first = batch == 0;
  const double before = calibrate_at_full_clock();
  Timing time{.batch = batch, .cold_cache = cache_.cold};
  // A free reshape has no pass to time.
  time.samples_ns =
      plan.has(Phase::op) ? sample(execution, Phase::op, time.batch) : std::vector{0.0};
  time.batch = std::max<std::size_t>(time.batch, 1);
  time.rounds = {{time.samples_ns.size(), (before + calibrate()) / 2}};
  summarise(time);
  if (time.median_ns > 0)
    time.gb_per_s = static_cast<double>(plan.essential_bytes()) / time.median_ns;
  if (!is_first) return time;

  for (const auto& [phase, median] :
       {std::pair(Phase::pack, &time.pack_ns), {Phase::unpack, &time.unpack_ns}}) {
    std::size_t own_batch = 0;
    if (plan.has(phase)) *median = median_of(sample(execution, phase, own_batch));
  }
  if (!cache_.cold && footprint(plan) <= cache_.size) time.flags.push_back(TimeFlag::fits_in_cache);
  const auto passes =
      std::ranges::count_if(plan.passes, [](const Pass& pass) { return pass.phase == Phase::op; });
  time.floor_ns = static_cast<double>(passes) * floor_ns(time.batch);
  if (time.median_ns < floor_ratio * *time.floor_ns)
    time.flags.push_back(TimeFlag::near_timer_floor);
  return time;
}

}  // namespace vkdrift
