#include "cmd/engine/checks.hpp"

#include <algorithm>
#include "kernels/tensor/hash.hpp"

namespace vkdrift {

Costs costs_of(const Plan& plan, const Execution& execution) {
  Costs costs;
  std::string shaders;
  for (const Pass& pass : plan.passes) {
    if (pass.phase != Phase::op) continue;
    ++costs.passes;
    for (const Binding& use : pass.bindings) {
      const std::size_t bytes = plan.views[use.view].memory_type().byte_size();
      costs.bytes += (use.reads ? bytes : 0) + (use.writes ? bytes : 0);
    }
    const std::optional<ShaderFacts> shader = execution.shader_of(pass);
    if (!shader) continue;
    shaders += shader->hash;
    costs.instructions = costs.instructions.value_or(0) + shader->instructions;
    costs.registers = std::max(costs.registers, shader->registers);
  }
  if (!shaders.empty()) costs.shader_hash = hash_of(shaders);
  return costs;
}

}  // namespace vkdrift
