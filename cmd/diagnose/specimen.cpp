#include "cmd/diagnose/specimen.hpp"

#include "cmd/config/tuned_config.hpp"

namespace vkdrift {

namespace {

/// A config can ask only for the limits that Vulkan guarantees, which may be below a profile's.
Behaviours behaviours_for_config(Trial trial, Backend& backend) {
  trial.emulation.limits.clear();
  const PlanResult planned = plan_for(trial, backend.limits());
  const Plan* plan = std::get_if<Plan>(&planned);
  if (plan == nullptr || backend.why_unsupported(*plan))
    trial.emulation.behaviours.remove(Behaviour::low_limits);
  return trial.emulation.behaviours;
}

}  // namespace

nlohmann::ordered_json specimen_of(const Trial& trial, const Row& row,
                                   const std::filesystem::path& target, Backend& backend) {
  auto config = nlohmann::ordered_json::parse(TunedConfig(*trial.source, target).text({row}));
  config["name"] = row.suite;
  config["description"] = "Seen on " + row.device + ".";
  auto& only = config["cases"][0];
  only.erase("emulate");
  if (const Behaviours kept = behaviours_for_config(trial, backend); kept.any())
    only["emulate"] = kept.names();
  for (const InputRecord& input : row.inputs) {
    auto& tensor = only["inputs"][input.name];
    tensor["dtype"] = name_of(input.type.dtype);
    tensor["shape"] = input.type.shape;
    if (input.seed && trial.seed != 0)
      tensor["random"]["seed"] = static_cast<std::int64_t>(*input.seed);
  }
  return config;
}

}  // namespace vkdrift
