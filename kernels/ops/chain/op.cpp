#include "kernels/ops/chain/op.hpp"

namespace vkdrift {

Chain::Chain(Steps steps) : steps_(std::move(steps)) {
  op_ = {.name = name,
         .outputs = {{.infer = [this](const Problem&) { return steps_.back().problem.output(); },
                      .reference =
                          [this](const ReferenceRequest& request) {
                            return make_chain_reference(steps_, request);
                          }}},
         .variants = {{.name = name, .build = [this](const PlanRequest& request) {
                         return chain_plan(steps_, request);
                       }}}};
  for (const Step& step : steps_) {
    op_.variants[0].is_order_dependent |= step.variant->is_order_dependent;
    op_.calls_functions |= step.op->calls_functions;
    for (const auto& [input, source] : step.sources) {
      if (find_named(steps_, source) == nullptr && find_named(op_.inputs, source) == nullptr)
        op_.inputs.push_back({.name = source});
    }
  }
}

const Variant& default_variant(const Op& op) {
  for (const char* name : {"vec4", "tree", "tiled", "implicit", "cas"}) {
    if (const Variant* variant = find_named(op.variants, name)) return *variant;
  }
  return op.variants.front();
}

}  // namespace vkdrift
