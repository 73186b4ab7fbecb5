#include "kernels/ops/chain/plan.hpp"

#include <algorithm>
#include <optional>
#include <set>

namespace vkdrift {

namespace {

class Joiner {
 public:
  void add(const Step& step, Plan own, bool is_last) {
    std::vector<std::optional<BufferId>> joined(own.buffers.size());
    for (BufferId id = 0; id < own.buffers.size(); ++id) {
      if (own.buffers[id].role == Role::input)
        joined[id] = source(step.sources.at(own.buffers[id].name), own.buffers[id]);
    }
    const auto place_of = [&](BufferId id) {
      std::optional<BufferId>& place = joined[id];
      if (!place) place = adopt(own.buffers[id], step.name, is_last);
      return *place;
    };
    for (Pass& pass : own.passes) {
      const Binding first = pass.bindings.front();
      const BufferId last = pass.bindings.back().buffer;
      if (const auto texels = pass.phase == Phase::pack
                                  ? texels_like(place_of(first.buffer), own.buffers[last])
                                  : std::nullopt) {
        joined[last] = texels;
        continue;
      }
      for (Binding& binding : pass.bindings) binding.buffer = place_of(binding.buffer);
      const BufferId from = pass.bindings.front().buffer;
      if (pass.phase == Phase::unpack) texels_[pass.bindings.back().buffer] = from;
      // A change of layout between two steps is part of the chain's work.
      const bool is_outer =
          pass.phase == Phase::pack ? plan_.buffers[from].role == Role::input : is_last;
      if (!is_outer) pass.phase = Phase::op;
      pass.label = step.name + ": " + pass.label;
      plan_.passes.push_back(std::move(pass));
    }
    named_[step.name] = place_of(own.output());
    plan_.checkpoints.push_back(
        {.name = step.name, .buffer = named_[step.name], .passes_done = plan_.passes.size()});
  }

  Plan finish() {
    for (std::size_t step = 0; step + 1 < plan_.checkpoints.size(); ++step)
      drop_idle_unpacking(step);
    check_plan(plan_);
    return std::move(plan_);
  }

 private:
  BufferId source(const std::string& name, Buffer like) {
    const auto [entry, is_new] = named_.try_emplace(name, plan_.buffers.size());
    like.name = name;
    if (is_new) plan_.buffers.push_back(std::move(like));
    return entry->second;
  }

  BufferId adopt(Buffer buffer, const std::string& step, bool is_last) {
    if (buffer.role != Role::output) {
      buffer.name = step + ": " + buffer.name;
    } else if (!is_last) {
      buffer.name = step;
      buffer.role = Role::scratch;
    }
    plan_.buffers.push_back(std::move(buffer));
    return plan_.buffers.size() - 1;
  }

  /// The packed buffer that `dense` was unpacked from, if it can stand in for `wanted`.
  [[nodiscard]] std::optional<BufferId> texels_like(BufferId dense, const Buffer& wanted) const {
    const auto found = texels_.find(dense);
    if (found == texels_.end()) return std::nullopt;
    const Buffer& held = plan_.buffers[found->second];
    if (held.type != wanted.type || held.image.has_value() != wanted.image.has_value())
      return std::nullopt;
    return found->second;
  }

  void drop_idle_unpacking(std::size_t step) {
    Checkpoint& checkpoint = plan_.checkpoints[step];
    const auto texels = texels_like(checkpoint.buffer, plan_.buffers[checkpoint.buffer]);
    const bool is_read =
        std::any_of(plan_.passes.begin(), plan_.passes.end(), [&](const Pass& pass) {
          return std::any_of(pass.bindings.begin(), pass.bindings.end(), [&](Binding use) {
            return use.reads && use.buffer == checkpoint.buffer;
          });
        });
    if (!texels || is_read) return;
    plan_.passes.erase(plan_.passes.begin() +
                       static_cast<std::ptrdiff_t>(checkpoint.passes_done - 1));
    plan_.buffers[checkpoint.buffer].type.shape = {0};
    checkpoint.buffer = *texels;
    for (std::size_t later = step; later < plan_.checkpoints.size(); ++later)
      --plan_.checkpoints[later].passes_done;
  }

  Plan plan_;
  std::map<std::string, BufferId> named_;
  std::map<BufferId, BufferId> texels_;  ///< by the dense buffer that they are unpacked into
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
