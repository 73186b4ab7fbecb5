#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include "cmd/results/json.hpp"

namespace vkdrift {

namespace {

using Json = nlohmann::ordered_json;

double number(const Json& json) {
  return json.is_string() ? std::strtod(json.get<std::string>().c_str(), nullptr)
                          : json.get<double>();
}

template <typename Read>
auto if_present(const Json& json, const char* key, Read read)
    -> std::optional<decltype(read(json))> {
  if (!json.contains(key)) return std::nullopt;
  return read(json[key]);
}

template <typename Names>
std::size_t position_in(const Names& names, const Json& json) {
  const auto found = std::find(names.begin(), names.end(), json.get<std::string>());
  if (found == names.end())
    throw std::runtime_error("results hold the unknown name " + json.dump());
  return found - names.begin();
}

WorstElement read_worst(const Json& json) {
  return {.index = json.at("index"),
          .got = number(json.at("got")),
          .want = number(json.at("want")),
          .bound = number(json.at("bound"))};
}

Drift read_drift(const Json& json) {
  Drift drift;
  for (const auto& [key, figure] : {std::pair("max_ulp", &Drift::max_ulp),
                                    {"max_abs", &Drift::max_abs},
                                    {"max_rel", &Drift::max_rel},
                                    {"rms", &Drift::rms},
                                    {"bias", &Drift::bias},
                                    {"bound_used", &Drift::bound_used}}) {
    drift.*figure = number(json.at(key));
  }
  for (const auto& [key, count] : {std::pair("elements", &Drift::elements),
                                   {"mismatches", &Drift::mismatches},
                                   {"nan_mismatches", &Drift::nan_mismatches},
                                   {"inf_mismatches", &Drift::inf_mismatches},
                                   {"unwritten", &Drift::unwritten},
                                   {"flushed", &Drift::flushed}}) {
    drift.*count = json.at(key);
  }
  drift.worst = if_present(json, "worst", read_worst);
  drift.where = json.value("where", "");
  return drift;
}

Timing read_timing(const Json& json) {
  return {.median_ns = json.at("median_ns"),
          .ci95_ns = json.at("ci95_ns"),
          .samples_ns = json.at("samples_ns"),
          .batch = json.at("batch"),
          .gb_per_s = number(json.at("gb_per_s")),
          .pack_ns = if_present(json, "pack_ns", number),
          .unpack_ns = if_present(json, "unpack_ns", number)};
}

Params read_params(const Json& json) {
  Params params;
  for (const auto& item : json.items()) {
    const Json& value = item.value();
    params[item.key()] =
        value.is_string() ? ParamValue(value.get<std::string>()) : value.get<std::int64_t>();
  }
  return params;
}

TensorType read_type(const Json& json) {
  constexpr std::array names{name_of(DType::f32), name_of(DType::f16), name_of(DType::i32),
                             name_of(DType::boolean)};
  return {static_cast<DType>(position_in(names, json.at("dtype"))), json.at("shape")};
}

Row read_row(const Json& json) {
  Row row;
  for (const auto& [key, text] : {std::pair("id", &Row::id),
                                  {"suite", &Row::suite},
                                  {"case", &Row::case_name},
                                  {"op", &Row::op},
                                  {"backend", &Row::backend},
                                  {"device", &Row::device},
                                  {"variant", &Row::variant},
                                  {"precision", &Row::precision},
                                  {"reason", &Row::reason}}) {
    row.*text = json.at(key);
  }
  for (const auto& input : json.at("inputs").items())
    row.inputs.emplace_back(input.key(), read_type(input.value()));
  row.sweep = read_params(json.value("sweep", Json::object()));
  row.params = read_params(json.at("params"));
  row.status = static_cast<Status>(position_in(status_names, json.at("status")));
  row.expected_used =
      if_present(json, "expected_used", [](const Json& used) { return used.get<bool>(); });
  row.drift = if_present(json, "drift", read_drift);
  row.faults = json.value("faults", std::vector<std::string>{});
  row.warnings = json.value("warnings", std::vector<std::string>{});
  row.repeats = if_present(json, "repeats", [](const Json& counts) {
    return Repeats{counts.at("runs"), counts.at("distinct_outputs"), counts.at("failing_runs")};
  });
  row.time = if_present(json, "time", read_timing);
  row.output_file = json.value("output_file", "");
  return row;
}

DeviceRecord read_device(const Json& json) {
  DeviceRecord device{.copy_gb_per_s = if_present(json, "copy_gb_per_s", number)};
  for (const auto& [key, text] : {std::pair("backend", &DeviceRecord::backend),
                                  {"name", &DeviceRecord::name},
                                  {"driver", &DeviceRecord::driver},
                                  {"api", &DeviceRecord::api},
                                  {"timer", &DeviceRecord::timer}}) {
    device.*text = json.at(key);
  }
  return device;
}

}  // namespace

Results results_from_json(std::string_view text) {
  const Json json = Json::parse(text);
  Results results{.threads = json.at("host").at("threads"),
                  .seed = json.at("seed"),
                  .interrupted = json.value("interrupted", false)};
  results.tool_version = json.at("tool").at("version");
  results.tool_commit = json.at("tool").at("commit");
  results.cpu = json.at("host").at("cpu");
  for (const Json& device : json.at("devices")) results.devices.push_back(read_device(device));
  for (const Json& row : json.at("results")) results.rows.push_back(read_row(row));
  return results;
}

}  // namespace vkdrift
