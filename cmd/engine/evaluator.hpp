#pragma once

#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <random>

#include "cmd/engine/exact_judge.hpp"
#include "cmd/engine/workload.hpp"
#include "cmd/inspect/inspector.hpp"
#include "cmd/measure/timing.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

struct Evaluation {
  Row row;
  std::vector<Tensor> outputs;  ///< the values of the row's
};

/// How much is done for a row.
struct Effort {
  enum class Clock : std::uint8_t { none, glance, round };

  Clock clock = Clock::none;
  /// A row that a glance finds slower than this is `skipped` unchecked, and keeps that time.
  double cutoff_ns = HUGE_VAL;
  std::size_t runs = 1;   ///< that are checked; with none, the row holds only a time or an error
  std::size_t batch = 0;  ///< of the earlier rounds, if there were any
  Inspection inspection = Inspection::sample;
};

/// A trial's row before anything has run: an `error` without a reason.
Row blank_row(const Trial& trial, const std::string& device);

/// Turns trials into rows, and keeps the last workload for the next trial. The trials' cases and
/// the back ends must outlive it.
class Evaluator {
 public:
  explicit Evaluator(ThreadPool& pool, CacheOptions cache = {}) : pool_(pool), cache_(cache) {}

  /// Whatever goes wrong on the way makes the row an `error`.
  Evaluation evaluate(const Trial& trial, Backend& backend, const Effort& effort = {});

  /// A round for each of two trials that have been evaluated. Throws if one cannot run.
  std::array<Timing, 2> time_pair(const std::array<Trial, 2>& trials, Backend& backend,
                                  std::size_t batch);

  Timer& timer_for(Backend& backend) {
    return timers_.try_emplace(&backend, backend, cache_).first->second;
  }

 private:
  void run(const Trial& trial, Backend& backend, const Effort& effort, Evaluation& evaluation);
  /// Returns why the device may not stand in for the shader's own, if so.
  std::string check(const Trial& trial, Execution& execution, Backend& backend,
                    const Effort& effort, Evaluation& evaluation);
  /// With no device, at every subgroup size.
  void inspect(const Trial& trial, Interpreter& interpreter, Evaluation& evaluation);
  /// At one size. False if the case has no answer for its inputs.
  bool judge_interpreted(const Trial& trial, interpreter::Interpretation& run, Inspector& inspector,
                         std::optional<Workload>& exact, Evaluation& evaluation);
  void record(const Trial& trial, const Workload& workload, const Execution& execution,
              const Effort& effort, Checked found, Evaluation& evaluation);
  /// A row that the device cannot stand in for is judged without it.
  void inspect_instead(const Trial& trial, const std::string& why, Evaluation& evaluation);
  const StoredInputs& inputs_for(const Trial& trial, const Plan& plan);
  const Workload& workload_for(const Trial& trial, const Plan& plan, Backend& backend);

  ThreadPool& pool_;
  CacheOptions cache_;
  std::map<const Backend*, Timer> timers_;
  Interpreter interpreter_{pool_};
  InputCache input_cache_;
  std::shared_ptr<const StoredInputs> inputs_;
  std::optional<Workload> workload_;
  std::unique_ptr<ExactJudge> exact_judge_;
  std::mt19937 dice_{std::random_device()()};
};

/// The GB/s of a plain copy, bytes read and written, timed like any row: of 2^26 floats on a GPU
/// and 2^24 on a processor, or of as many as the device can bind.
std::optional<double> measure_copy_bandwidth(Backend& backend, Timer& timer, ThreadPool& pool);

}  // namespace vkdrift
