#include "kernels/plan/rivals.hpp"

namespace vkdrift {

Plan with_rival(Plan plan, Plan rival, bool has_same_inputs) {
  const auto form_in = [](const Plan& owner, ViewId id) {
    const View& view = owner.views[id];
    const Allocation& allocation = owner.allocation_of(id);
    return std::tie(view.name, view.role, view.type, view.layout, view.constant, allocation.size,
                    allocation.image, allocation.padding);
  };
  std::vector<bool> is_free(plan.views.size(), has_same_inputs);
  std::vector<ViewId> places;
  for (ViewId id = 0; id < rival.views.size(); ++id) {
    ViewId place = 0;
    while (place < is_free.size() &&
           !(is_free[place] && form_in(plan, place) == form_in(rival, id)))
      ++place;
    if (place < is_free.size()) {
      is_free[place] = false;
    } else {
      View view = rival.views[id];
      if (!has_same_inputs) view.name.insert(0, rival_prefix);
      place = plan.add(std::move(view));
      plan.allocations.back() = rival.allocation_of(id);
      plan.allocations.back().copied_to.reset();
    }
    places.push_back(place);
  }
  for (Pass& pass : rival.passes) {
    if (pass.phase == Phase::op) pass.phase = Phase::rival;
    for (Binding& use : pass.bindings) use.view = places[use.view];
    plan.passes.push_back(std::move(pass));
  }
  return plan;
}

}  // namespace vkdrift
