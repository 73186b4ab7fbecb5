#include "cmd/results/json.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include "cmd/results/json_numbers.hpp"
#include "cmd/results/params_json.hpp"

namespace vkdrift {
namespace {

using Json = nlohmann::ordered_json;

/// No timer is good for more than two decimals of a nanosecond.
double rounded(double value) { return std::round(value * 100) / 100; }

Json numbers(const std::array<double, 2>& pair) {
  return Json::array({number(pair[0]), number(pair[1])});
}

Json to_json(const Drift& drift) {
  Json json;
  for (const auto& [key, figure] : drift_figures) json[key] = number(drift.*figure);
  for (const auto& [key, count] : drift_counts) json[key] = drift.*count;
  if (drift.worst) {
    json["worst"] = {{"index", drift.worst->index},
                     {"got", number(drift.worst->got)},
                     {"want", number(drift.worst->want)},
                     {"bound", number(drift.worst->bound)}};
  }
  if (!drift.where.empty()) json["where"] = drift.where;
  if (!drift.ulp_histogram.empty()) json["ulp_histogram"] = drift.ulp_histogram;
  if (const auto& map = drift.wrong_map)
    json["wrong_map"] = {{"size", map->size}, {"cell", map->cell}, {"lines", map->lines}};
  if (drift.range)
    json["range"] = {{"max_abs", numbers(drift.range->max_abs)},
                     {"rms", numbers(drift.range->rms)}};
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
  for (const Round& round : time.rounds)
    json["rounds"].push_back(
        {{"samples", round.samples}, {"calibration_ns", rounded(round.calibration_ns)}});
  if (time.rounds_dropped > 0) json["rounds_dropped"] = time.rounds_dropped;
  if (time.stopped) json["stopped"] = stop_names[static_cast<std::size_t>(*time.stopped)];
  for (const TimeFlag flag : time.flags)
    json["flags"].push_back(time_flag_names[static_cast<std::size_t>(flag)]);
  if (time.floor_ns) json["floor_ns"] = rounded(*time.floor_ns);
  if (time.cold_cache) json["cold_cache"] = true;
  if (time.bandwidth_share) json["bandwidth_share"] = number(*time.bandwidth_share);
  return json;
}

Json to_json(const Costs& costs) {
  Json json{{"passes", costs.passes}, {"bytes", costs.bytes}};
  if (costs.instructions) json["instructions"] = *costs.instructions;
  if (costs.registers) json["registers"] = *costs.registers;
  if (!costs.shader_hash.empty()) json["shader_hash"] = costs.shader_hash;
  return json;
}

Json to_json(const RowChange& change) {
  Json json{{"id", change.row().id},
            {"device", change.row().device},
            {"presence", presence_names[static_cast<std::size_t>(change.presence)]},
            {"fails", change.fails}};
  if (const auto& time = change.time) {
    json["time"] = {{"verdict", name_of(time->pace)},
                    {"ratio", number(time->ratio)},
                    {"interval", numbers(time->interval)},
                    {"machine", number(time->machine)}};
  }
  if (!change.drift_growth.empty()) json["drift_growth"] = change.drift_growth;
  if (change.skips_drift) json["drift_not_compared"] = true;
  if (!change.notes.empty()) json["notes"] = change.notes;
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
  for (const InputRecord& input : row.inputs) {
    Json& entry = json["inputs"][input.name] = {{"dtype", name_of(input.type.dtype)},
                                                {"shape", input.type.shape}};
    if (input.seed) entry["seed"] = *input.seed;
    if (!input.hash.empty()) entry["hash"] = input.hash;
  }
  if (!row.config.empty()) json["config"] = row.config;
  if (!row.emulate.empty()) json["emulate"] = row.emulate;
  if (row.origin > 0) json["origin"] = row.origin;
  if (row.costs) json["costs"] = to_json(*row.costs);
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
  if (!device.type.empty()) json["type"] = device.type;
  return json;
}

Json without_devices(const Origin& origin) {
  Json json{{"tool", {{"version", origin.tool_version}, {"commit", origin.tool_commit}}},
            {"host", {{"cpu", origin.cpu}, {"threads", origin.threads}}},
            {"seed", origin.seed}};
  if (!origin.built_with.empty()) json["tool"]["built_with"] = origin.built_with;
  if (!origin.started.empty()) json["started"] = origin.started;
  if (!origin.arguments.empty()) json["arguments"] = origin.arguments;
  if (const auto& shard = origin.shard)
    json["shard"] = {
        {"index", shard->index}, {"count", shard->count}, {"suite_hash", shard->suite_hash}};
  if (origin.interrupted) json["interrupted"] = true;
  return json;
}

Json to_json(const Origin& origin) {
  Json json = without_devices(origin);
  for (const DeviceRecord& device : origin.devices) json["devices"].push_back(to_json(device));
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

std::string results_to_json(const Results& results, const Comparison* comparison) {
  std::string text = fmt::format("{{\n  \"version\": {}", results_version);
  const auto add = [&](std::string_view key, const std::string& value) {
    text += fmt::format(",\n  \"{}\": {}", key, value);
  };
  const bool is_merged = results.origins.size() > 1;
  Origin first = results.origins.at(0);
  if (is_merged) {
    first.shard.reset();
    first.arguments.clear();
    first.interrupted = results.was_interrupted();
  }
  const Json head = without_devices(first);
  for (const auto& item : head.items()) add(item.key(), dump(item.value()));
  if (is_merged) add("origins", one_per_line(results.origins));
  add("devices", one_per_line(results.devices()));
  add("results", one_per_line(results.rows));
  if (comparison != nullptr) {
    add("caveats", dump(comparison->caveats));
    add("comparison", one_per_line(comparison->rows));
  }
  return text + "\n}\n";
}

}  // namespace vkdrift
