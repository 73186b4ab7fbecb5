#pragma once

#include <algorithm>
#include <set>

#include "kernels/plan/plan.hpp"

namespace vkdrift {

/// Follows passes in order and finds where barriers belong.
class HazardTracker {
 public:
  explicit HazardTracker(const Plan& plan) : views_(plan.views) {}

  /// Whether `pass` must wait for the passes since the last barrier. If so, the caller adds one.
  bool needs_barrier_before(const Pass& pass) {
    // A user's shader may write what it was only given to read.
    const auto* dispatch = std::get_if<Dispatch>(&pass.work);
    const auto may_write = [&](Binding use) {
      return use.writes || (dispatch != nullptr && dispatch->shader.own);
    };
    const bool hazard = std::ranges::any_of(pass.bindings, [&](Binding use) {
      const AllocationId used = views_[use.view].allocation;
      return written_.contains(used) || (may_write(use) && read_.contains(used));
    });
    if (hazard) {
      read_.clear();
      written_.clear();
    }
    for (const Binding& use : pass.bindings)
      (may_write(use) ? written_ : read_).insert(views_[use.view].allocation);
    return hazard;
  }

 private:
  const std::vector<View>& views_;
  std::set<AllocationId> read_;
  std::set<AllocationId> written_;
};

}  // namespace vkdrift
