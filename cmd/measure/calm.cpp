#include "cmd/measure/calm.hpp"

#include <algorithm>
#include "cmd/measure/rounds.hpp"

namespace vkdrift {

void CalmGauge::observe(const Round& round) {
  sorted_ns_.insert(std::upper_bound(sorted_ns_.begin(), sorted_ns_.end(), round.calibration_ns),
                    round.calibration_ns);
}

bool CalmGauge::is_calm(const Round& round) const {
  // Not the very least, which may be luck.
  return sorted_ns_.empty() || round.calibration_ns <= slack_ * sorted_ns_[sorted_ns_.size() / 32];
}

std::size_t CalmGauge::calm_rounds(const Timing& time) const {
  return std::count_if(time.rounds.begin(), time.rounds.end(),
                       [this](const Round& round) { return is_calm(round); });
}

void CalmGauge::sift(Timing& time) const {
  if (time.rounds.empty()) return;
  set_flag(time, TimeFlag::busy_machine,
           calm_rounds(time) < std::min(fewest_rounds, time.rounds.size()));
  const std::vector<RoundView> views = rounds_of(time);
  const auto limit_of = [&](double RoundView::* figure) {
    std::vector<double> values;
    values.reserve(views.size());
    for (const RoundView& view : views) values.push_back(view.*figure);
    std::sort(values.begin(), values.end());
    const std::size_t tenth = (views.size() + time.rounds_dropped) / 10;
    return values[std::min(std::max(least_rounds, tenth), values.size()) - 1];
  };
  const double calmest = limit_of(&RoundView::calibration_ns);
  // A kernel on one core can be undisturbed while the calibration, on all of them, is not.
  const double fastest = limit_of(&RoundView::median_ns);

  std::vector<double> samples;
  std::vector<Round> rounds;
  for (const RoundView& view : views) {
    const Round round{view.samples_ns.size(), view.calibration_ns};
    if (!is_calm(round) && round.calibration_ns > calmest && view.median_ns > fastest) continue;
    rounds.push_back(round);
    samples.insert(samples.end(), view.samples_ns.begin(), view.samples_ns.end());
  }
  time.rounds_dropped += time.rounds.size() - rounds.size();
  time.rounds = std::move(rounds);
  time.samples_ns = std::move(samples);
  summarise(time);
}

}  // namespace vkdrift
