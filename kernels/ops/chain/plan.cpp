#include "kernels/ops/chain/steps.hpp"
#include "kernels/plan/reuse.hpp"

#include <algorithm>
#include <optional>
#include <set>

namespace vkdrift {

namespace {

class Joiner {
 public:
  void add(const Step& step, Plan own, bool is_last) {
    std::vector<std::optional<ViewId>> joined(own.views.size());
    for (ViewId id = 0; id < own.views.size(); ++id) {
      if (own.views[id].role == Role::input)
        joined[id] = source(step.sources.at(own.views[id].name), own.views[id]);
    }
    const auto place_of = [&](ViewId id) {
      std::optional<ViewId>& place = joined[id];
      if (!place) place = adopt(own.views[id], own.allocation_of(id), step.name, is_last);
      return *place;
    };
    for (Pass& pass : own.passes) {
      const Binding first = pass.bindings.front();
      const ViewId last = pass.bindings.back().view;
      if (const auto texels = pass.phase == Phase::pack
                                  ? texels_like(place_of(first.view), own, last)
                                  : std::nullopt) {
        joined[last] = texels;
        continue;
      }
      for (Binding& binding : pass.bindings) binding.view = place_of(binding.view);
      const ViewId from = pass.bindings.front().view;
      if (pass.phase == Phase::unpack) texels_[pass.bindings.back().view] = from;
      // A change of layout between two steps is part of the chain's work.
      const bool is_outer =
          pass.phase == Phase::pack ? plan_.views[from].role == Role::input : is_last;
      if (!is_outer) pass.phase = Phase::op;
      pass.label = step.name + ": " + pass.label;
      plan_.passes.push_back(std::move(pass));
    }
    named_[step.name] = place_of(own.output());
    plan_.checkpoints.push_back(
        {.name = step.name, .view = named_[step.name], .passes_done = plan_.passes.size()});
  }

  Plan finish() {
    for (std::size_t step = 0; step + 1 < plan_.checkpoints.size(); ++step)
      drop_idle_unpacking(step);
    check_plan(plan_);
    reuse_dead_views(plan_);
    return std::move(plan_);
  }

 private:
  ViewId source(const std::string& name, View like) {
    const auto [entry, is_new] = named_.try_emplace(name, plan_.views.size());
    like.name = name;
    if (is_new) plan_.add(std::move(like));
    return entry->second;
  }

  /// No step's views share an allocation.
  ViewId adopt(View view, const Allocation& allocation, const std::string& step, bool is_last) {
    if (view.role != Role::output) {
      view.name = step + ": " + view.name;
    } else if (!is_last) {
      view.name = step;
      view.role = Role::scratch;
    }
    const ViewId id = plan_.add(std::move(view));
    plan_.allocations.back() = allocation;
    return id;
  }

  /// The packed view that `dense` was unpacked from, if it can stand in for `wanted`.
  [[nodiscard]] std::optional<ViewId> texels_like(ViewId dense, const Plan& other,
                                                  ViewId wanted) const {
    const auto found = texels_.find(dense);
    if (found == texels_.end()) return std::nullopt;
    if (plan_.views[found->second].type != other.views[wanted].type ||
        plan_.allocation_of(found->second).image.has_value() !=
            other.allocation_of(wanted).image.has_value())
      return std::nullopt;
    return found->second;
  }

  void drop_idle_unpacking(std::size_t step) {
    Checkpoint& checkpoint = plan_.checkpoints[step];
    const auto texels = texels_like(checkpoint.view, plan_, checkpoint.view);
    const bool is_read = std::ranges::any_of(plan_.passes, [&](const Pass& pass) {
      return std::ranges::any_of(
          pass.bindings, [&](Binding use) { return use.reads && use.view == checkpoint.view; });
    });
    if (!texels || is_read) return;
    plan_.passes.erase(plan_.passes.begin() +
                       static_cast<std::ptrdiff_t>(checkpoint.passes_done - 1));
    View& unused = plan_.views[checkpoint.view];
    unused.type.shape = {0};
    plan_.allocations[unused.allocation].size = 0;
    checkpoint.view = *texels;
    for (std::size_t later = step; later < plan_.checkpoints.size(); ++later)
      --plan_.checkpoints[later].passes_done;
  }

  Plan plan_;
  std::map<std::string, ViewId> named_;
  std::map<ViewId, ViewId> texels_;  ///< by the dense view that they are unpacked into
};

}  // namespace

PlanResult chain_plan(const Steps& steps, const PlanRequest& request) {
  Joiner joiner;
  for (const Step& step : steps) {
    PlanResult own =
        step.variant->plan({step.problem, request.precision, step.params, request.limits});
    if (const auto* declined = std::get_if<Declined>(&own))
      return Declined{"step " + step.name + ": " + declined->reason};
    joiner.add(step, std::get<Plan>(std::move(own)), &step == &steps.back());
  }
  return joiner.finish();
}

}  // namespace vkdrift
