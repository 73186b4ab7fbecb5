#include "cmd/measure/rounds.hpp"

#include <algorithm>
#include <numeric>

namespace vkdrift {

void NoiseGauge::observe(const Round& round) {
  sorted_ns_.insert(std::upper_bound(sorted_ns_.begin(), sorted_ns_.end(), round.calibration_ns),
                    round.calibration_ns);
}

bool NoiseGauge::is_quiet(const Round& round) const {
  // Not the very least, which may be an outlier.
  return sorted_ns_.empty() || round.calibration_ns <= slack_ * sorted_ns_[sorted_ns_.size() / 32];
}

std::size_t NoiseGauge::quiet_rounds(const Timing& time) const {
  return std::ranges::count_if(time.rounds, [this](const Round& round) { return is_quiet(round); });
}

void NoiseGauge::drop_noisy_rounds(Timing& time) const {
  if (time.rounds.empty()) return;
  set_flag(time, TimeFlag::busy_machine,
           quiet_rounds(time) < std::min(fewest_rounds, time.rounds.size()));
  const std::vector<RoundView> views = rounds_of(time);
  const std::size_t tenth = (views.size() + time.rounds_dropped) / 10;
  std::vector<bool> is_kept(views.size());
  // By rank and not by value, or rounds that tie with the last one kept would all stay.
  const auto keep_least = [&](double RoundView::* figure) {
    std::vector<std::size_t> order(views.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return views[i].*figure; });
    order.resize(std::min(std::max(least_rounds, tenth), order.size()));
    for (const std::size_t i : order) is_kept[i] = true;
  };
  keep_least(&RoundView::calibration_ns);
  // A kernel on one core can be undisturbed while the calibration, on all of them, is not.
  keep_least(&RoundView::median_ns);

  std::vector<double> samples;
  std::vector<Round> rounds;
  for (std::size_t i = 0; i < views.size(); ++i) {
    const Round round{views[i].samples_ns.size(), views[i].calibration_ns};
    if (!is_kept[i] && !is_quiet(round)) continue;
    rounds.push_back(round);
    samples.insert(samples.end(), views[i].samples_ns.begin(), views[i].samples_ns.end());
  }
  time.rounds_dropped += time.rounds.size() - rounds.size();
  time.rounds = std::move(rounds);
  time.samples_ns = std::move(samples);
  summarise(time);
}

}  // namespace vkdrift
