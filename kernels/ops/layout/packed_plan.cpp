#include "kernels/ops/layout/packed_plan.hpp"

#include "kernels/ops/layout/kernels.hpp"

namespace vkdrift {

Plan packed_plan(const PlanRequest& request, const std::vector<std::string>& inputs,
                 const PackedPasses& add_passes) {
  PlanBuilder plan(request.limits);
  const auto storage = request.choice<Storage>(storage_parameter);
  std::vector<Binding> bindings;
  plan.enter(Phase::pack);
  for (const std::string& name : inputs) {
    const ViewId dense = request.add_input(plan, name);
    const ViewId packed = plan.packed("packed " + name, plan.type(dense), storage);
    plan.add("pack " + name, {reading(dense), writing(packed)}, pack_kernel(plan.type(dense)));
    bindings.push_back(reading(packed));
  }
  const ViewId output = request.add_output(plan);
  if (add_passes) {
    plan.enter(Phase::op);
    bindings.push_back(writing(plan.packed("packed output", plan.type(output), storage)));
    add_passes(plan, bindings);
  }
  plan.enter(Phase::unpack);
  plan.add("unpack", {reading(bindings.back().view), writing(output)},
           unpack_kernel(plan.type(output)));
  return plan.finish();
}

}  // namespace vkdrift
