#include "cmd/results/json.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include "cmd/results/params_json.hpp"

namespace vkdrift {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

Json number(double value) {
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  return value;
}

/// No timer is good for more than two decimals of a nanosecond.
double rounded(double value) { return std::round(value * 100) / 100; }

Json to_json(const Drift& drift) {
  Json json{{"max_ulp", number(drift.max_ulp)},
            {"max_abs", number(drift.max_abs)},
            {"max_rel", number(drift.max_rel)},
            {"rms", number(drift.rms)},
            {"bias", number(drift.bias)},
            {"bound_used", number(drift.bound_used)},
            {"elements", drift.elements},
            {"mismatches", drift.mismatches},
            {"nan_mismatches", drift.nan_mismatches},
            {"inf_mismatches", drift.inf_mismatches},
            {"unwritten", drift.unwritten},
            {"flushed", drift.flushed}};
  if (drift.worst) {
    json["worst"] = {{"index", drift.worst->index},
                     {"got", number(drift.worst->got)},
                     {"want", number(drift.worst->want)},
                     {"bound", number(drift.worst->bound)}};
  }
  if (!drift.where.empty()) json["where"] = drift.where;
  return json;
}

Json to_json(const Timing& time) {
  Json json{{"median_ns", rounded(time.median_ns)},
            {"ci95_ns", Json::array({rounded(time.ci95_ns[0]), rounded(time.ci95_ns[1])})},
            {"samples_ns", Json::array()},
            {"batch", time.batch},
            {"gb_per_s", number(time.gb_per_s)}};
  for (const double sample : time.samples_ns) json["samples_ns"].push_back(rounded(sample));
  if (time.pack_ns) json["pack_ns"] = rounded(*time.pack_ns);
  if (time.unpack_ns) json["unpack_ns"] = rounded(*time.unpack_ns);
  return json;
}

Json to_json(const Row& row) {
  Json json{{"id", row.id},
            {"suite", row.suite},
            {"case", row.case_name},
            {"op", row.op},
            {"inputs", Json::object()},
            {"backend", row.backend},
            {"device", row.device},
            {"variant", row.variant},
            {"precision", row.precision},
            {"params", params_to_json(row.params)},
            {"status", name_of(row.status)},
            {"reason", row.reason}};
  for (const auto& [name, type] : row.inputs) {
    json["inputs"][name] = {{"dtype", name_of(type.dtype)}, {"shape", type.shape}};
  }
  if (!row.sweep.empty()) json["sweep"] = params_to_json(row.sweep);
  if (row.expected_used) json["expected_used"] = *row.expected_used;
  if (row.drift) json["drift"] = to_json(*row.drift);
  if (!row.faults.empty()) json["faults"] = row.faults;
  if (!row.warnings.empty()) json["warnings"] = row.warnings;
  if (row.repeats) {
    json["repeats"] = {{"runs", row.repeats->runs},
                       {"distinct_outputs", row.repeats->distinct_outputs},
                       {"failing_runs", row.repeats->failing_runs}};
  }
  if (row.time) json["time"] = to_json(*row.time);
  if (!row.output_file.empty()) json["output_file"] = row.output_file;
  return json;
}

Json to_json(const DeviceRecord& device) {
  Json json{{"name", device.name},
            {"driver", device.driver},
            {"api", device.api},
            {"backend", device.backend},
            {"timer", device.timer}};
  if (device.copy_gb_per_s) json["copy_gb_per_s"] = number(*device.copy_gb_per_s);
  return json;
}

/// Names come from drivers and file systems, and need not be UTF-8.
std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <typename Item>
std::string one_per_line(const std::vector<Item>& items) {
  std::string text = "[";
  for (const Item& item : items)
    text += (text.size() == 1 ? "\n    " : ",\n    ") + dump(to_json(item));
  return text + "\n  ]";
}

}  // namespace

std::string results_to_json(const Results& results) {
  const Json tool{{"version", results.tool_version}, {"commit", results.tool_commit}};
  const Json host{{"cpu", results.cpu}, {"threads", results.threads}};
  return fmt::format(R"({{
  "version": {},
  "tool": {},
  "host": {},
  "seed": {},{}
  "devices": {},
  "results": {}
}}
)",
                     format_version, dump(tool), dump(host), results.seed,
                     results.interrupted ? "\n  \"interrupted\": true," : "",
                     one_per_line(results.devices), one_per_line(results.rows));
}

}  // namespace vkdrift
