#include "cmd/measure/rounds.hpp"

#include <algorithm>
#include "cmd/measure/statistics.hpp"
#include "kernels/lists.hpp"

namespace vkdrift {

std::vector<RoundView> rounds_of(const Timing& time) {
  std::vector<RoundView> views;
  std::span<const double> rest = time.samples_ns;
  for (const Round& round : time.rounds.empty() ? std::vector{Round{rest.size()}} : time.rounds) {
    const auto samples = rest.first(round.samples);
    rest = rest.subspan(round.samples);
    if (!samples.empty())
      views.push_back({samples, median_of({samples.begin(), samples.end()}), round.calibration_ns});
  }
  return views;
}

void summarise(Timing& time) {
  const MedianEstimate of_samples = estimate_median(time.samples_ns);
  const MedianEstimate of_rounds =
      estimate_median(transformed(rounds_of(time), &RoundView::median_ns));
  if (of_samples.median > 0) {
    const double speed_up = time.median_ns / of_samples.median;
    time.gb_per_s *= speed_up;
    if (time.bandwidth_share) *time.bandwidth_share *= speed_up;
  }
  time.median_ns = of_samples.median;
  time.ci95_ns = {std::min(of_samples.interval[0], of_rounds.interval[0]),
                  std::max(of_samples.interval[1], of_rounds.interval[1])};
}

void add_rounds(Timing& time, const Timing& later) {
  append(time.samples_ns, later.samples_ns);
  append(time.rounds, later.rounds);
  summarise(time);
}

double relative_spread(const Timing& time) {
  const double spread =
      std::max(time.median_ns - time.ci95_ns[0], time.ci95_ns[1] - time.median_ns);
  return spread > 0 ? spread / time.median_ns : 0;
}

bool has_drifted(const Timing& time) {
  constexpr double least_drift = 1.05;
  const std::vector<double> medians = transformed(rounds_of(time), &RoundView::median_ns);
  if (medians.size() < least_rounds) return false;
  const auto middle = medians.begin() + std::ssize(medians) / 2;
  const auto early = estimate_median({medians.begin(), middle}).interval;
  const auto late = estimate_median({middle, medians.end()}).interval;
  return late[0] > early[1] * least_drift || early[0] > late[1] * least_drift;
}

void set_flag(Timing& time, TimeFlag flag, bool holds) {
  std::erase(time.flags, flag);
  if (holds) time.flags.insert(std::upper_bound(time.flags.begin(), time.flags.end(), flag), flag);
}

}  // namespace vkdrift
