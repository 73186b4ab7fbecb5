#include "cmd/diagnose/harness.hpp"

#include "cmd/config/loader.hpp"
#include "cmd/config/tuned_config.hpp"

namespace vkdrift {

namespace {

/// A config can ask only for the limits that Vulkan guarantees, which may be below a profile's.
Behaviours behaviours_for_config(Trial trial, Harness& harness) {
  const bool has_own_limits = !std::exchange(trial.emulation.limits, {}).empty();
  if (has_own_limits && harness.evaluate(trial, 0).status == Status::skipped)
    trial.emulation.behaviours.remove(Behaviour::low_limits);
  return trial.emulation.behaviours;
}

}  // namespace

nlohmann::ordered_json config_of_row(const Trial& trial, const Row& row,
                                     const std::filesystem::path& target, Harness& harness) {
  auto config = nlohmann::ordered_json::parse(TunedConfig(*trial.source, target).text({row}));
  config["name"] = row.suite;
  config["description"] = "Seen on " + row.device + ".";
  auto& only = config["cases"][0];
  only.erase("emulate");
  if (const Behaviours kept = behaviours_for_config(trial, harness); kept.any())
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

std::vector<Case> load_cases_in(const nlohmann::ordered_json& config,
                                const std::filesystem::path& target, std::int64_t seed,
                                ThreadPool& pool) {
  ConfigLoader loader(seed, pool);
  loader.add_text(config.dump(), target);
  return loader.finish();
}

}  // namespace vkdrift
