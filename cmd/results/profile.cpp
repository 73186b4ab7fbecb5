#include "cmd/results/profile.hpp"

#include "cmd/results/json_keys.hpp"
#include "cmd/text/json_text.hpp"
#include "kernels/platform/files.hpp"

namespace vkdrift {

template <>
inline constexpr bool is_stored_by_name<ProbeResult> = true;
template <>
inline constexpr bool is_stored_by_name<FunctionError> = true;

void declare(Keys& keys, ProbeResult& result) {
  keys.required("expression", result.expression);
  keys.required("meaning", result.meaning);
  keys.optional("value", result.value);
  keys.optional("advertised", result.advertised);
}

void declare(Keys& keys, FunctionError& function) {
  keys.required("range", function.range);
  keys.required("unit", function.unit);
  keys.required("worst", function.worst);
  keys.required("at", function.at);
  keys.optional("allowed", function.allowed);
}

void declare(Keys& keys, Profile& profile) {
  int version = 1;
  keys.required("version", version);
  if (version != 1) throw StoredError("", "this release reads only version 1; upgrade vkdrift");
  keys.group("tool", [&](Keys& tool) { tool.required("version", profile.tool_version); });
  keys.group("device", [&](Keys& device) {
    device.required("name", profile.device.name);
    device.required("driver", profile.device.driver);
    device.required("api", profile.device.api);
  });
  keys.optional("emulate", profile.emulated);
  keys.required("findings", profile.findings);
  keys.required("functions", profile.functions);
  keys.required("limits", profile.limits);
}

void after_reading(const StoredJson& /*json*/, Profile& profile) {
  for (const auto& [name, value] : profile.limits) {
    if (value == 0) throw StoredError("", name + " is not a whole number above 0");
  }
}

std::string profile_to_json(const Profile& profile) {
  return to_stored(profile).dump(2, ' ', false, StoredJson::error_handler_t::replace) + '\n';
}

Profile load_profile(const std::string& file) {
  std::string cause;
  try {
    const JsonText text(read_whole_file(file, 1U << 20U));
    text.repeated_keys().throw_if_any();
    const StoredJson json = StoredJson::parse(text.strict());
    if (!json.contains("findings"))
      throw StoredError("", "it has no findings; name a file that `probe --json` wrote");
    Profile profile;
    read_stored(json, profile);
    return profile;
  } catch (const BadInput& error) {
    refuse_file(file, error);
  } catch (const StoredError& error) {
    cause = (error.path.empty() ? "" : error.path.substr(1) + ": ") + error.what();
  } catch (const FileError& error) {
    cause = error.what();
  }
  throw UsageError(fmt::format("{}: it cannot be read as a profile: {:.300}", file, cause));
}

}  // namespace vkdrift
