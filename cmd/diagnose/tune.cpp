#include "cmd/diagnose/tune.hpp"

#include <algorithm>
#include "cmd/diagnose/search.hpp"
#include "cmd/engine/interleaver.hpp"
#include "cmd/judge/trade_off.hpp"

namespace vkdrift {

namespace {

constexpr double screening_share = 0.8;
// Slower ones are not checked. Those below may still be worth their accuracy.
constexpr double cutoff_ratio = 2;
constexpr std::size_t fastest_finalists = 4;
constexpr std::size_t most_finalists = 8;
constexpr double most_final_seconds = 1;

class Tuner {
 public:
  Tuner(const std::vector<Trial>& trials, CandidateSet set, const TuneLimits& limits,
        const EvaluateTrial& evaluate)
      : trials_(trials), set_(set), limits_(limits), evaluate_(evaluate) {}

  Tuning run(const std::vector<DeviceRecord>& devices) {
    tuning_.candidates = set_.end - set_.begin;
    screen();
    hold_final(choose_finalists(), devices);
    tuning_.seconds = elapsed();
    return std::move(tuning_);
  }

 private:
  [[nodiscard]] double elapsed() const { return wall_seconds() - start_; }

  void screen() {
    std::vector<SearchPoint> points;
    for (std::size_t i = set_.begin; i < set_.end; ++i)
      points.push_back({std::string(trials_[i].variant->name), trials_[i].params});
    Search search(points);
    double best = HUGE_VAL;
    while (const std::optional<std::size_t> point = search.next()) {
      const bool has_winner = std::isfinite(best);
      if (has_winner && elapsed() > screening_share * limits_.budget_seconds) return;
      const double timeout = has_winner
                                 ? std::min(limits_.timeout_seconds,
                                            std::max(limits_.budget_seconds, 2 * slowest_pass_))
                                 : limits_.timeout_seconds;
      const double before = elapsed();
      const Row& row = tuning_.tried.emplace_back(
          evaluate_(set_.begin + *point,
                    {.clock = Effort::Clock::glance, .cutoff_ns = best * cutoff_ratio}, timeout));
      trial_of_tried_.push_back(set_.begin + *point);
      if (row.cannot_judge && !has_winner) return;
      if (row.status == Status::pass) slowest_pass_ = std::max(slowest_pass_, elapsed() - before);
      best = std::min(best, passing_time(row));
      if (row.status != Status::skipped) {
        search.report(*point, passing_time(row));
      } else if (row.time) {
        search.report(*point, row.time->median_ns);
      }
    }
  }

  [[nodiscard]] std::vector<std::size_t> choose_finalists() const {
    std::vector<std::size_t> chosen = by_speed(tuning_.tried);
    chosen.resize(std::min(chosen.size(), fastest_finalists));
    for (const std::size_t accurate : trade_off_front(tuning_.tried)) {
      if (contains(chosen, accurate)) continue;
      // The most accurate one keeps its place.
      if (chosen.size() == most_finalists) chosen.pop_back();
      chosen.push_back(accurate);
    }
    for (std::size_t& position : chosen) position = trial_of_tried_[position];
    return chosen;
  }

  void hold_final(const std::vector<std::size_t>& finalists,
                  const std::vector<DeviceRecord>& devices) {
    if (finalists.empty()) return;
    const auto evaluate = [&](std::size_t trial, const Effort& effort) {
      return evaluate_(trial, effort, limits_.timeout_seconds);
    };
    std::vector<Row>& rows = tuning_.finalists;
    rows.resize(finalists.size());
    std::vector<TimedRow> timed_rows;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      // Twice at least, for a fault that shows only now and then.
      rows[i] = evaluate(finalists[i], {.clock = Effort::Clock::round,
                                        .runs = std::max<std::size_t>(limits_.runs, 2)});
      if (rows[i].status == Status::pass) timed_rows.push_back({finalists[i], &rows[i]});
    }
    const double each = (limits_.budget_seconds - elapsed()) / static_cast<double>(rows.size());
    Interleaver(evaluate, devices, {.budget_seconds = std::min(each, most_final_seconds)})
        .sample(timed_rows);
    std::ranges::stable_sort(
        rows, [](const Row& a, const Row& b) { return passing_time(a) < passing_time(b); });
  }

  const std::vector<Trial>& trials_;
  CandidateSet set_;
  const TuneLimits& limits_;
  const EvaluateTrial& evaluate_;
  double start_ = wall_seconds();
  double slowest_pass_ = 0;
  std::vector<std::size_t> trial_of_tried_;
  Tuning tuning_;
};

}  // namespace

Tuning tune(const std::vector<Trial>& trials, CandidateSet set,
            const std::vector<DeviceRecord>& devices, const TuneLimits& limits,
            const EvaluateTrial& evaluate) {
  return Tuner(trials, set, limits, evaluate).run(devices);
}

}  // namespace vkdrift
