#include "cmd/engine/trial.hpp"
#include "kernels/own/shader_files.hpp"

namespace vkdrift {

std::set<std::filesystem::path> files_of(const Trial& trial) {
  const Case& source = *trial.source;
  std::set<std::filesystem::path> files{source.config};
  for (const auto* tensors : {&source.inputs, &source.expected}) {
    for (const auto& tensor : *tensors) files.insert(tensor.second.file());
  }
  files.erase("");

  std::vector<VariantChoice> choices{{trial.variant, trial.params}};
  if (source.reference) choices.push_back(*source.reference);
  if (source.captured && trial.variant->is_own) choices.push_back(source.captured->original);
  for (const auto& [variant, params] : choices) {
    if (!variant->is_own) continue;
    // A reference runs in the first precision that it has.
    for (const Precision& precision : all_precisions) {
      if (variant == trial.variant && precision != trial.precision) continue;
      const PlanResult planned = variant->plan({source.problem, precision, params, {}});
      const Plan* plan = std::get_if<Plan>(&planned);
      if (plan == nullptr) continue;
      for (const Pass& pass : plan->passes) {
        if (const auto* dispatch = std::get_if<Dispatch>(&pass.work))
          files.merge(source.shaders->files_behind(dispatch->shader.own.get()));
      }
      break;
    }
  }
  return files;
}

}  // namespace vkdrift
