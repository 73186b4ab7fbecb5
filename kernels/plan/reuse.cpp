#include <algorithm>
#include <numeric>

#include "kernels/plan/reuse.hpp"

namespace vkdrift {

namespace {

/// The last pass that needs each view. Phases are repeated apart, so one that a change of layout
/// touches is needed for ever.
std::vector<std::size_t> last_uses(const Plan& plan) {
  std::vector<std::size_t> last = transformed(
      plan.views, [](const View& view) { return view.role == Role::scratch ? 0 : SIZE_MAX; });
  for (std::size_t i = 0; i < plan.passes.size(); ++i) {
    for (const Binding& use : plan.passes[i].bindings)
      last[use.view] = std::max(last[use.view], plan.passes[i].phase == Phase::op ? i : SIZE_MAX);
  }
  for (const Checkpoint& checkpoint : plan.checkpoints)
    last[checkpoint.view] =
        std::max(last[checkpoint.view], std::max<std::size_t>(checkpoint.passes_done, 1) - 1);
  return last;
}

}  // namespace

void reuse_dead_views(Plan& plan) {
  constexpr std::size_t roomy_bytes = std::size_t{64} << 20U;
  std::vector<std::size_t> last = last_uses(plan);
  std::vector<ViewId> place(plan.views.size());
  std::iota(place.begin(), place.end(), 0);
  std::vector<bool> is_placed(plan.views.size());
  std::vector<ViewId> kept;
  std::size_t bytes = 0;

  const auto find_place = [&](ViewId id, std::size_t pass) {
    View& view = plan.views[id];
    const auto dead = std::ranges::find_if(kept, [&](ViewId other) {
      return last[other] < pass && plan.views[other].type == view.type &&
             plan.views[other].layout == view.layout &&
             plan.allocation_of(other).image == plan.allocation_of(id).image;
    });
    if (bytes < roomy_bytes || dead == kept.end()) {
      bytes += plan.allocation_of(id).size;
      return kept.push_back(id);
    }
    place[id] = *dead;
    last[*dead] = last[id];
    plan.views[*dead].name = "what several steps share";
    view.type.shape = {0};
    plan.allocations[view.allocation] = {.dtype = view.type.dtype};
  };
  for (std::size_t pass = 0; pass < plan.passes.size(); ++pass) {
    for (Binding& use : plan.passes[pass].bindings) {
      if (!is_placed[use.view] && last[use.view] != SIZE_MAX) find_place(use.view, pass);
      is_placed[use.view] = true;
      use.view = place[use.view];
    }
  }
  for (Checkpoint& checkpoint : plan.checkpoints) checkpoint.view = place[checkpoint.view];
}

}  // namespace vkdrift
