#pragma once

#include "cmd/results/json_keys.hpp"
#include "cmd/results/stored_comparison.hpp"

// The keys of results, format version 1. docs/results.md describes each.

namespace vkdrift {

inline const auto& stored_names(Status /*value*/) { return status_names; }
inline const auto& stored_names(Stop /*value*/) { return stop_names; }
inline const auto& stored_names(TimeFlag /*value*/) { return time_flag_names; }
inline const auto& stored_names(Pace /*value*/) { return pace_names; }
inline const auto& stored_names(Presence /*value*/) { return presence_names; }
inline const auto& stored_names(Severity /*value*/) { return severity_names; }
inline Names stored_names(DType /*value*/) { return names_of(all_formats); }

template <>
inline constexpr bool is_stored_by_name<InputRecord> = true;

inline void declare(Keys& keys, InputRecord& input) {
  keys.required("dtype", input.type.dtype);
  keys.required("shape", input.type.shape);
  keys.optional("seed", input.seed);
  keys.optional("hash", input.hash);
}

inline void declare(Keys& keys, WorstElement& worst) {
  keys.always("index", worst.index);
  keys.always("got", worst.got);
  keys.always("want", worst.want);
  keys.always("bound", worst.bound);
}

inline void declare(Keys& keys, WrongMap& map) {
  keys.required("size", map.size);
  keys.required("cell", map.cell);
  keys.required("lines", map.lines);
}

inline void declare(Keys& keys, DriftRange& range) {
  keys.required("max_abs", range.max_abs);
  keys.required("rms", range.rms);
}

inline void declare(Keys& keys, Drift& drift) {
  keys.always("max_ulp", drift.max_ulp);
  keys.always("max_abs", drift.max_abs);
  keys.always("max_rel", drift.max_rel);
  keys.always("rms", drift.rms);
  keys.always("bias", drift.bias);
  keys.always("bound_used", drift.bound_used);
  keys.optional("nmse", drift.nmse);
  keys.optional("total_used", drift.total_used);
  keys.always("elements", drift.elements);
  keys.always("mismatches", drift.mismatches);
  keys.always("nan_mismatches", drift.nan_mismatches);
  keys.always("inf_mismatches", drift.inf_mismatches);
  keys.always("unwritten", drift.unwritten);
  keys.always("flushed", drift.flushed);
  keys.optional("worst", drift.worst);
  keys.optional("where", drift.where);
  keys.optional("ulp_histogram", drift.ulp_histogram);
  keys.optional("wrong_map", drift.wrong_map);
  keys.optional("range", drift.range);
}

inline void after_reading(const StoredJson& /*json*/, Drift& drift) {
  if (drift.ulp_histogram.size() > ulp_bins)
    throw StoredError(".ulp_histogram", "it has too many bins");
}

template <>
inline constexpr bool is_stored_by_name<OutputRecord> = true;

inline void declare(Keys& keys, OutputRecord& output) {
  keys.required("drift", output.drift);
  keys.optional("output_file", output.output_file);
}

inline void declare(Keys& keys, Round& round) {
  keys.required("samples", round.samples);
  keys.required("calibration_ns", round.calibration_ns);
}

inline void declare(Keys& keys, Timing& time) {
  keys.required("median_ns", time.median_ns);
  keys.always("ci95_ns", time.ci95_ns);
  keys.always("samples_ns", time.samples_ns);
  keys.always("batch", time.batch);
  keys.always("gb_per_s", time.gb_per_s);
  keys.optional("pack_ns", time.pack_ns);
  keys.optional("unpack_ns", time.unpack_ns);
  keys.optional("rounds", time.rounds);
  keys.optional("rounds_dropped", time.rounds_dropped);
  keys.optional("stopped", time.stopped);
  keys.optional("flags", time.flags);
  keys.optional("floor_ns", time.floor_ns);
  keys.optional("cold_cache", time.cold_cache);
  keys.optional("bandwidth_share", time.bandwidth_share);
}

inline void after_reading(const StoredJson& json, Timing& time) {
  if (!json.contains("ci95_ns")) time.ci95_ns = {time.median_ns, time.median_ns};
  std::vector<double> times = time.samples_ns;
  times.insert(times.end(),
               {time.median_ns, time.ci95_ns[0], time.ci95_ns[1], time.pack_ns.value_or(0),
                time.unpack_ns.value_or(0), time.floor_ns.value_or(0)});
  for (const Round& round : time.rounds) times.push_back(round.calibration_ns);
  constexpr double longest_ns = 1e18;
  if (!std::ranges::all_of(times, [](double ns) { return ns >= 0 && ns < longest_ns; }))
    throw StoredError("", "a time is negative or not finite, or lasts decades");
  // Whoever edits the samples by script knows nothing of rounds.
  std::size_t in_rounds = 0;
  for (const Round& round : time.rounds)
    in_rounds += std::min(round.samples, time.samples_ns.size() + 1);
  if (in_rounds != time.samples_ns.size()) time.rounds.clear();
}

inline void declare(Keys& keys, Repeats& repeats) {
  keys.required("runs", repeats.runs);
  keys.required("distinct_outputs", repeats.distinct_outputs);
  keys.required("failing_runs", repeats.failing_runs);
}

inline void declare(Keys& keys, Costs& costs) {
  keys.required("passes", costs.passes);
  keys.required("bytes", costs.bytes);
  keys.optional("instructions", costs.instructions);
  keys.optional("registers", costs.registers);
  keys.optional("shader_hash", costs.shader_hash);
}

inline void declare(Keys& keys, SourcePlace& place) {
  keys.always("file", place.file);
  keys.optional("line", place.line);
  keys.optional("instruction", place.instruction);
  keys.optional("excerpt_line", place.excerpt_line);
  keys.optional("excerpt", place.excerpt);
}

inline void declare(Keys& keys, LineFinding& finding) {
  keys.required("kind", finding.kind);
  keys.required("severity", finding.severity);
  keys.always("message", finding.message);
  declare(keys, finding.place);
  keys.optional("other", finding.other);
}

inline void declare(Keys& keys, Inspected& inspected) {
  keys.required("workgroups", inspected.workgroups);
  keys.required("total", inspected.total);
  keys.optional("subgroup_sizes", inspected.subgroup_sizes);
  keys.optional("uninterpreted", inspected.uninterpreted);
  keys.optional("unstable", inspected.unstable);
}

inline void declare(Keys& keys, CapturedRow& captured) {
  keys.required("dispatch", captured.dispatch);
  keys.required("count", captured.count);
  keys.optional("device", captured.device);
  keys.optional("original", captured.is_original);
  keys.optional("drift", captured.drift);
  keys.optional("same_bytes", captured.same_bytes);
  keys.optional("non_finite", captured.non_finite);
}

inline void declare(Keys& keys, Row& row) {
  keys.required("id", row.id);
  keys.always("suite", row.suite);
  keys.always("case", row.case_name);
  keys.always("op", row.op);
  keys.always("inputs", row.inputs);
  keys.always("backend", row.backend);
  keys.always("device", row.device);
  keys.always("variant", row.variant);
  keys.always("precision", row.precision);
  keys.always("params", row.params);
  keys.required("status", row.status);
  keys.always("reason", row.reason);
  keys.optional("config", row.config);
  keys.optional("emulate", row.emulate);
  keys.optional("standard", row.standard);
  keys.optional("origin", row.origin);
  keys.optional("costs", row.costs);
  keys.optional("sweep", row.sweep);
  keys.optional("expected_used", row.expected_used);
  keys.optional("drift", row.drift);
  keys.optional("inspected", row.inspected);
  row.inspected ? keys.always("findings", row.line_findings)
                : keys.optional("findings", row.line_findings);
  keys.optional("captured", row.captured);
  keys.optional("faults", row.faults);
  keys.optional("warnings", row.warnings);
  keys.optional("cannot_judge", row.cannot_judge);
  keys.optional("repeats", row.repeats);
  keys.optional("time", row.time);
  keys.optional("output_file", row.output_file);
  // A file does not say twice what a single output gave.
  if (row.outputs.size() != 1) keys.optional("outputs", row.outputs);
}

inline void declare(Keys& keys, TimeChange& time) {
  keys.required("verdict", time.pace);
  keys.required("ratio", time.ratio);
  keys.required("interval", time.interval);
  keys.always("machine", time.machine);
}

inline void declare(Keys& keys, StoredChange& change) {
  keys.required("id", change.named.id);
  keys.always("device", change.named.device);
  keys.required("presence", change.presence);
  keys.required("fails", change.fails);
  keys.optional("time", change.time);
  keys.optional("drift_growth", change.drift_growth);
  keys.optional("drift_not_compared", change.skips_drift);
  keys.optional("notes", change.notes);
}

inline void after_reading(const StoredJson& /*json*/, StoredChange& change) {
  Row& row = change.named;
  row.suite = row.id.substr(0, row.id.find('/'));
  const std::string rest = row.id.substr(std::min(row.suite.size() + 1, row.id.size()));
  row.case_name = rest.substr(0, rest.find('/'));
}

inline void declare(Keys& keys, DeviceRecord& device) {
  keys.required("name", device.name);
  keys.always("driver", device.driver);
  keys.always("api", device.api);
  keys.always("backend", device.backend);
  keys.always("timer", device.timer);
  keys.optional("copy_gb_per_s", device.copy_gb_per_s);
  keys.optional("type", device.type);
}

inline void declare(Keys& keys, Shard& shard) {
  keys.required("index", shard.index);
  keys.required("count", shard.count);
  keys.required("suite_hash", shard.suite_hash);
}

inline void after_reading(const StoredJson& /*json*/, Shard& shard) {
  if (shard.index < 1 || shard.index > shard.count || shard.count > most_shards)
    throw StoredError("", "there is no such shard");
}

inline void declare(Keys& keys, Origin& origin) {
  keys.group("tool", [&](Keys& tool) {
    tool.always("version", origin.tool_version);
    tool.always("commit", origin.tool_commit);
    tool.optional("built_with", origin.built_with);
  });
  keys.group("host", [&](Keys& host) {
    host.always("cpu", origin.cpu);
    host.always("threads", origin.threads);
  });
  keys.always("seed", origin.seed);
  keys.optional("started", origin.started);
  keys.optional("arguments", origin.arguments);
  keys.optional("shard", origin.shard);
  keys.optional("interrupted", origin.interrupted);
  keys.optional("devices", origin.devices);
}

}  // namespace vkdrift
