#pragma once

#include <algorithm>
#include <set>

#include "kernels/plan/plan.hpp"

namespace vkdrift {

/// Follows passes in order and finds where barriers belong.
class HazardTracker {
 public:
  /// Whether `pass` must wait for the passes since the last barrier. If so, the caller adds one.
  bool needs_barrier_before(const Pass& pass) {
    const bool hazard = std::any_of(pass.bindings.begin(), pass.bindings.end(), [&](Binding use) {
      return written_.contains(use.buffer) || (use.writes && read_.contains(use.buffer));
    });
    if (hazard) {
      read_.clear();
      written_.clear();
    }
    for (const Binding& use : pass.bindings) (use.writes ? written_ : read_).insert(use.buffer);
    return hazard;
  }

 private:
  std::set<BufferId> read_;
  std::set<BufferId> written_;
};

}  // namespace vkdrift
