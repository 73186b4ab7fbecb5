#include "cmd/results/profile.hpp"

#include <fmt/core.h>
#include <cmath>
#include <nlohmann/json.hpp>
#include "cmd/outcome.hpp"
#include "cmd/results/json_numbers.hpp"
#include "cmd/text/json_text.hpp"
#include "kernels/platform/whole_file.hpp"

namespace vkdrift {

namespace {

using Json = nlohmann::ordered_json;

constexpr int profile_version = 1;

double number_in(const Json& json) {
  return json.is_string() ? std::strtod(json.get<std::string>().c_str(), nullptr)
                          : json.get<double>();
}

std::optional<double> number_in(const Json& json, const char* key) {
  return json.contains(key) ? std::optional(number_in(json[key])) : std::nullopt;
}

Profile profile_of(const Json& json) {
  if (!json.contains("findings"))
    throw std::runtime_error("it has no findings; name a file that `probe --json` wrote");
  if (json.at("version") != profile_version)
    throw std::runtime_error("this release reads only version 1; upgrade vkdrift");
  Profile profile;
  profile.tool_version = json.at("tool").at("version");
  profile.device.name = json.at("device").at("name");
  profile.device.driver = json.at("device").at("driver");
  profile.device.api = json.at("device").at("api");
  profile.emulated = json.value("emulate", profile.emulated);
  for (const auto& [name, entry] : json.at("findings").items())
    profile.findings.push_back({name, entry.at("expression"), number_in(entry, "value"),
                                entry.at("meaning"), entry.value("advertised", "")});
  for (const auto& [name, entry] : json.at("functions").items())
    profile.functions.push_back({name, entry.at("range"), entry.at("unit"),
                                 number_in(entry.at("worst")), number_in(entry.at("at")),
                                 number_in(entry, "allowed")});
  for (const auto& [name, value] : json.at("limits").items()) {
    if (!value.is_number_unsigned() || value == 0)
      throw std::runtime_error(name + " is not a whole number above 0");
    profile.limits[name] = value;
  }
  return profile;
}

}  // namespace

std::string profile_to_json(const Profile& profile) {
  Json json{{"version", profile_version},
            {"tool", {{"version", profile.tool_version}}},
            {"device",
             {{"name", profile.device.name},
              {"driver", profile.device.driver},
              {"api", profile.device.api}}}};
  if (!profile.emulated.empty()) json["emulate"] = profile.emulated;
  for (const ProbeResult& finding : profile.findings) {
    Json& entry = json["findings"][finding.name] = {{"expression", finding.expression},
                                                    {"meaning", finding.meaning}};
    if (finding.value) entry["value"] = number(*finding.value);
    if (!finding.advertised.empty()) entry["advertised"] = finding.advertised;
  }
  for (const FunctionError& function : profile.functions) {
    Json& entry = json["functions"][function.name] = {{"range", function.range},
                                                      {"unit", function.unit},
                                                      {"worst", number(function.worst)},
                                                      {"at", number(function.at)}};
    if (function.allowed) entry["allowed"] = *function.allowed;
  }
  for (const auto& [name, value] : profile.limits) json["limits"][name] = value;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Profile load_profile(const std::string& file) {
  try {
    const JsonText text(read_whole_file(file, 1U << 20U));
    text.repeated_keys().throw_if_any();
    return profile_of(Json::parse(text.strict()));
  } catch (const BadInput& error) {
    refuse_file(file, error);
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("{}: it cannot be read as a profile: {}", file,
                                 std::string_view(error.what()).substr(0, 300)));
  }
}

}  // namespace vkdrift
