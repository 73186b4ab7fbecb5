#include "cmd/judge/regression.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace vkdrift {

namespace {

std::string describe(std::string_view figure, double before, double after) {
  return fmt::format("{} grew from {:.4g} to {:.4g}", figure, before, after);
}

bool is_order_dependent(const Row& row, const Drift& drift) {
  // The names are for results that record no range.
  const bool is_unrecorded = !row.costs && (row.variant == "cas" || row.variant == "atomic-f32");
  return drift.range || is_unrecorded;
}

DriftRange range_of(const Drift& drift) {
  return drift.range.value_or(DriftRange{{drift.max_abs, drift.max_abs}, {drift.rms, drift.rms}});
}

/// Even the best new run must be worse than the worst old one, and by more than chance.
std::string growth_beyond_noise(const Drift& before, const Drift& after, double threshold) {
  const auto& bins = after.ulp_histogram;
  const auto inexact = static_cast<double>(
      bins.empty() ? after.elements
                   : std::accumulate(bins.begin() + 1, bins.end(), std::size_t{0}));
  // A few sums may all have come out well in the baseline, and in every run if threads kept step.
  if (inexact < 32 && after.elements > 0 && after.bound_used < 0.5) return "";
  const double margin = 1 + threshold + (inexact > 0 ? 8 / std::sqrt(inexact) : 1);
  const auto limit = [&](const std::array<double, 2>& old) {
    return (old[1] + 2 * (old[1] - old[0])) * margin;
  };
  const DriftRange from = range_of(before);
  const DriftRange to = range_of(after);
  if (to.rms[0] > limit(from.rms)) return describe("the RMS error", from.rms[1], to.rms[0]);
  // One element's error varies far more. In ULP it is unbounded, where its terms cancel.
  if (to.max_abs[0] > 2 * limit(from.max_abs))
    return describe("the largest error", from.max_abs[1], to.max_abs[0]);
  return "";
}

}  // namespace

std::string drift_growth(const Row& before, const Row& after, double threshold) {
  if (!before.drift || !after.drift) return "";
  const Drift& from = *before.drift;
  const Drift& to = *after.drift;
  if (is_order_dependent(before, from) || is_order_dependent(after, to))
    return growth_beyond_noise(from, to, threshold);
  const auto grew = [&](double old, double now) { return now > old * (1 + threshold); };
  if (grew(from.max_ulp, to.max_ulp)) return describe("max ULP", from.max_ulp, to.max_ulp);
  if (grew(from.max_abs, to.max_abs))
    return describe("the largest error", from.max_abs, to.max_abs);
  // A file from another writer may have neither `elements` nor `rms`.
  if (from.elements > 0 && grew(from.rms, to.rms))
    return describe("the RMS error", from.rms, to.rms);
  if (grew(static_cast<double>(from.mismatches), static_cast<double>(to.mismatches)))
    return fmt::format("wrong elements grew from {} to {}", from.mismatches, to.mismatches);
  return "";
}

bool have_same_inputs(const Row& before, const Row& after) {
  if (before.inputs.empty() || after.inputs.empty()) return true;
  return std::equal(before.inputs.begin(), before.inputs.end(), after.inputs.begin(),
                    after.inputs.end(), [](const InputRecord& a, const InputRecord& b) {
                      return a.type == b.type &&
                             (a.hash.empty() || b.hash.empty() || a.hash == b.hash);
                    });
}

}  // namespace vkdrift
