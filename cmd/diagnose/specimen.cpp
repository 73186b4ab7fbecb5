#include "cmd/diagnose/specimen.hpp"

#include "cmd/config/tuned_config.hpp"

namespace vkdrift {

nlohmann::ordered_json specimen_of(const Trial& trial, const Row& row,
                                   const std::filesystem::path& target) {
  auto config = nlohmann::ordered_json::parse(TunedConfig(*trial.source, target).text({row}));
  config["name"] = row.suite;
  config["description"] = "Seen on " + row.device + ".";
  auto& only = config["cases"][0];
  only.erase("emulate");
  if (!row.emulate.empty()) only["emulate"] = row.emulate;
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
