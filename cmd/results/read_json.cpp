#include <fmt/core.h>
#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <set>
#include "cmd/results/json.hpp"
#include "cmd/text/json_text.hpp"
#include "cmd/text/names.hpp"

namespace vkdrift {

namespace {

using Json = nlohmann::ordered_json;

/// Gathers its path on the way out, so that reading sound results builds none.
class ResultsError : public std::runtime_error {
 public:
  /// `path` is empty, or starts with a dot or a bracket.
  ResultsError(std::string path, const std::string& cause)
      : std::runtime_error(cause), path_(std::move(path)) {}

  [[nodiscard]] ResultsError within(const std::string& outer) const {
    return {outer + path_, what()};
  }

  [[nodiscard]] Mistake mistake() const {
    const std::string cause = what();
    const bool has_cure = cause.find("; ") != std::string::npos;
    return {path_.empty() ? "" : path_.substr(1),
            cause + (has_cure ? "" : "; mend it, or write the file again with --json")};
  }

 private:
  std::string path_;
};

template <typename T>
void read(const Json& json, T& value);

/// Reads a member into `value`, which keeps its default if there is none.
template <typename T>
void member(const Json& json, const std::string& key, T& value) {
  if (!json.is_object()) throw ResultsError("", "an object belongs here");
  const auto found = json.find(key);
  try {
    if (found != json.end()) read(*found, value);
  } catch (const ResultsError& error) {
    throw error.within("." + key);
  }
}

template <typename T>
void required(const Json& json, const std::string& key, T& value) {
  member(json, key, value);
  if (!json.contains(key)) throw ResultsError("", fmt::format(R"("{}" is missing)", key));
}

void expect(bool holds, const Json& json, std::string_view wanted) {
  if (!holds)
    throw ResultsError(
        "", fmt::format("found {}, where {} belongs",
                        json.is_structured() ? json.type_name() : printable(json.dump()), wanted));
}

template <typename Enum, typename Names>
void read_name(const Json& json, Enum& value, const Names& names) {
  const auto found = json.is_string()
                         ? std::find(names.begin(), names.end(), json.get<std::string>())
                         : names.end();
  expect(found != names.end(), json, fmt::format("a name such as \"{}\"", names[0]));
  value = static_cast<Enum>(found - names.begin());
}

void parse(const Json& json, std::string& text) {
  expect(json.is_string(), json, "a string");
  text = json.get<std::string>();
}

void parse(const Json& json, bool& flag) {
  expect(json.is_boolean(), json, "true or false");
  flag = json.get<bool>();
}

void parse(const Json& json, double& number) {
  expect(json.is_number() || json == "nan" || json == "inf" || json == "-inf", json, "a number");
  number =
      json.is_string() ? std::strtod(json.get<std::string>().c_str(), nullptr) : json.get<double>();
}

template <std::integral Whole>
void parse(const Json& json, Whole& number) {
  // Some scripts write every number with a point.
  const double real = json.is_number_float() ? json.get<double>() : 0.5;
  const bool is_whole_real = std::trunc(real) == real && real < 0x1p53 && real >= 0;
  expect(is_whole_real ||
             (std::is_signed_v<Whole> ? json.is_number_integer() : json.is_number_unsigned()),
         json, "a whole number");
  number = json.get<Whole>();
}

void parse(const Json& json, ParamValue& value) {
  if (json.is_string()) return parse(json, value.emplace<std::string>());
  parse(json, value.emplace<std::int64_t>());
}

void parse(const Json& json, Status& status) { read_name(json, status, status_names); }
void parse(const Json& json, Stop& stop) { read_name(json, stop, stop_names); }
void parse(const Json& json, TimeFlag& flag) { read_name(json, flag, time_flag_names); }
void parse(const Json& json, Pace& pace) { read_name(json, pace, pace_names); }
void parse(const Json& json, Presence& presence) { read_name(json, presence, presence_names); }
void parse(const Json& json, DType& dtype) {
  read_name(json, dtype,
            std::array{name_of(DType::f32), name_of(DType::f16), name_of(DType::i32),
                       name_of(DType::boolean)});
}

template <typename T>
void parse(const Json& json, std::optional<T>& value) {
  if (!json.is_null()) read(json, value.emplace());
}

template <typename T>
void parse(const Json& json, std::vector<T>& items) {
  expect(json.is_array(), json, "a list");
  items.assign(json.size(), T{});
  for (std::size_t i = 0; i < items.size(); ++i) {
    try {
      read(json[i], items[i]);
    } catch (const ResultsError& error) {
      throw error.within(fmt::format("[{}]", i));
    }
  }
}

template <typename T>
void parse(const Json& json, std::array<T, 2>& pair) {
  expect(json.is_array() && json.size() == 2, json, "a list of two");
  read(json[0], pair[0]);
  read(json[1], pair[1]);
}

template <typename T, typename Less>
void parse(const Json& json, std::map<std::string, T, Less>& values) {
  expect(json.is_object(), json, "an object");
  for (const auto& item : json.items()) member(json, item.key(), values[item.key()]);
}

void parse(const Json& json, InputRecord& input) {
  required(json, "dtype", input.type.dtype);
  required(json, "shape", input.type.shape);
  member(json, "hash", input.hash);
  member(json, "seed", input.seed);
}

void parse(const Json& json, std::vector<InputRecord>& inputs) {
  expect(json.is_object(), json, "an object");
  for (const auto& item : json.items())
    member(json, item.key(), inputs.emplace_back(InputRecord{item.key()}));
}

void parse(const Json& json, WorstElement& worst) {
  member(json, "index", worst.index);
  member(json, "got", worst.got);
  member(json, "want", worst.want);
  member(json, "bound", worst.bound);
}

void parse(const Json& json, WrongMap& map) {
  required(json, "size", map.size);
  required(json, "cell", map.cell);
  required(json, "lines", map.lines);
}

void parse(const Json& json, DriftRange& range) {
  required(json, "max_abs", range.max_abs);
  required(json, "rms", range.rms);
}

void parse(const Json& json, Drift& drift) {
  for (const auto& [key, figure] : drift_figures) member(json, key, drift.*figure);
  for (const auto& [key, count] : drift_counts) member(json, key, drift.*count);
  member(json, "worst", drift.worst);
  member(json, "where", drift.where);
  member(json, "ulp_histogram", drift.ulp_histogram);
  member(json, "wrong_map", drift.wrong_map);
  member(json, "range", drift.range);
  if (drift.ulp_histogram.size() > ulp_bins)
    throw ResultsError(".ulp_histogram", "it has too many bins");
}

void parse(const Json& json, Round& round) {
  required(json, "samples", round.samples);
  required(json, "calibration_ns", round.calibration_ns);
}

void parse(const Json& json, Timing& time) {
  required(json, "median_ns", time.median_ns);
  time.ci95_ns = {time.median_ns, time.median_ns};
  member(json, "ci95_ns", time.ci95_ns);
  member(json, "samples_ns", time.samples_ns);
  member(json, "batch", time.batch);
  member(json, "gb_per_s", time.gb_per_s);
  member(json, "pack_ns", time.pack_ns);
  member(json, "unpack_ns", time.unpack_ns);
  member(json, "rounds", time.rounds);
  member(json, "rounds_dropped", time.rounds_dropped);
  member(json, "stopped", time.stopped);
  member(json, "flags", time.flags);
  member(json, "floor_ns", time.floor_ns);
  member(json, "cold_cache", time.cold_cache);
  member(json, "bandwidth_share", time.bandwidth_share);

  std::vector<double> times = time.samples_ns;
  times.insert(times.end(),
               {time.median_ns, time.ci95_ns[0], time.ci95_ns[1], time.pack_ns.value_or(0),
                time.unpack_ns.value_or(0), time.floor_ns.value_or(0)});
  for (const Round& round : time.rounds) times.push_back(round.calibration_ns);
  constexpr double longest_ns = 1e18;
  if (!std::ranges::all_of(times, [](double ns) { return ns >= 0 && ns < longest_ns; }))
    throw ResultsError("", "a time is negative or not finite, or lasts decades");
  // Whoever edits the samples by script knows nothing of rounds.
  std::size_t in_rounds = 0;
  for (const Round& round : time.rounds)
    in_rounds += std::min(round.samples, time.samples_ns.size() + 1);
  if (in_rounds != time.samples_ns.size()) time.rounds.clear();
}

void parse(const Json& json, Repeats& repeats) {
  required(json, "runs", repeats.runs);
  required(json, "distinct_outputs", repeats.distinct_outputs);
  required(json, "failing_runs", repeats.failing_runs);
}

void parse(const Json& json, Costs& costs) {
  required(json, "passes", costs.passes);
  required(json, "bytes", costs.bytes);
  member(json, "instructions", costs.instructions);
  member(json, "registers", costs.registers);
  member(json, "shader_hash", costs.shader_hash);
}

void parse(const Json& json, Row& row) {
  required(json, "id", row.id);
  required(json, "status", row.status);
  for (const auto& [key, text] : {std::pair("config", &Row::config),
                                  {"suite", &Row::suite},
                                  {"case", &Row::case_name},
                                  {"op", &Row::op},
                                  {"backend", &Row::backend},
                                  {"device", &Row::device},
                                  {"variant", &Row::variant},
                                  {"precision", &Row::precision},
                                  {"reason", &Row::reason},
                                  {"output_file", &Row::output_file}}) {
    member(json, key, row.*text);
  }
  member(json, "inputs", row.inputs);
  member(json, "sweep", row.sweep);
  member(json, "params", row.params);
  member(json, "expected_used", row.expected_used);
  member(json, "drift", row.drift);
  member(json, "faults", row.faults);
  member(json, "warnings", row.warnings);
  member(json, "repeats", row.repeats);
  member(json, "time", row.time);
  member(json, "costs", row.costs);
  member(json, "emulate", row.emulate);
  member(json, "origin", row.origin);
}

void parse(const Json& json, TimeChange& time) {
  required(json, "verdict", time.pace);
  required(json, "ratio", time.ratio);
  required(json, "interval", time.interval);
  member(json, "machine", time.machine);
}

void parse(const Json& json, StoredChange& stored) {
  Row& row = stored.named;
  required(json, "id", row.id);
  member(json, "device", row.device);
  row.suite = row.id.substr(0, row.id.find('/'));
  const std::string rest = row.id.substr(std::min(row.suite.size() + 1, row.id.size()));
  row.case_name = rest.substr(0, rest.find('/'));

  RowChange& change = stored.change;
  required(json, "presence", change.presence);
  required(json, "fails", change.fails);
  member(json, "time", change.time);
  member(json, "drift_growth", change.drift_growth);
  member(json, "drift_not_compared", change.skips_drift);
  member(json, "notes", change.notes);
}

void parse(const Json& json, StoredComparison& verdicts) {
  std::vector<StoredChange> changes;
  std::vector<std::string> caveats;
  member(json, "comparison", changes);
  member(json, "caveats", caveats);
  verdicts.add(std::move(changes), caveats);
}

void parse(const Json& json, DeviceRecord& device) {
  required(json, "name", device.name);
  member(json, "backend", device.backend);
  member(json, "driver", device.driver);
  member(json, "api", device.api);
  member(json, "timer", device.timer);
  member(json, "type", device.type);
  member(json, "copy_gb_per_s", device.copy_gb_per_s);
}

void parse(const Json& json, Shard& shard) {
  required(json, "index", shard.index);
  required(json, "count", shard.count);
  required(json, "suite_hash", shard.suite_hash);
  if (shard.index < 1 || shard.index > shard.count || shard.count > most_shards)
    throw ResultsError("", "there is no such shard");
}

void parse(const Json& json, Origin& origin) {
  member(json, "devices", origin.devices);
  const Json tool = json.value("tool", Json::object());
  member(tool, "version", origin.tool_version);
  member(tool, "commit", origin.tool_commit);
  member(tool, "built_with", origin.built_with);
  const Json host = json.value("host", Json::object());
  member(host, "cpu", origin.cpu);
  member(host, "threads", origin.threads);
  member(json, "seed", origin.seed);
  member(json, "started", origin.started);
  member(json, "arguments", origin.arguments);
  member(json, "shard", origin.shard);
  member(json, "interrupted", origin.interrupted);
}

template <typename T>
void read(const Json& json, T& value) {
  parse(json, value);
}

/// Takes each row out as it ends, since the whole tree would be five times the size of the file.
Json parse_taking_rows(const JsonText& text, std::vector<Row>& rows, Mistakes& mistakes) {
  using Event = Json::parse_event_t;
  bool is_in_rows = false;
  return Json::parse(text.strict(), [&](int depth, Event event, const Json& parsed) {
    if (depth == 1 && event == Event::key) is_in_rows = parsed == "results";
    const bool ends_item =
        event == Event::object_end || event == Event::array_end || event == Event::value;
    if (!is_in_rows || depth != 2 || !ends_item) return true;
    if (rows.size() == most_rows)
      throw ResultsError(".results",
                         fmt::format("it is above the limit of {} rows; split the run", most_rows));
    try {
      if (!mistakes.is_full()) read(parsed, rows.emplace_back());
    } catch (const ResultsError& error) {
      mistakes.add(error.within(fmt::format(".results[{}]", rows.size() - 1)).mistake());
    }
    return false;
  });
}

void check_kind(const Json& json) {
  if (!json.contains("results") || !json["results"].is_array())
    throw ResultsError("", "these are not results; name a file that --json wrote");
  std::int64_t version = 0;
  required(json, "version", version);
  if (version != results_version)
    throw ResultsError(
        ".version",
        fmt::format("this release reads only version {}; upgrade vkdrift", results_version));
}

void check_rows(const Results& results, Mistakes& mistakes) {
  std::set<std::pair<std::string_view, std::string_view>> names;
  for (std::size_t i = 0; i < results.rows.size(); ++i) {
    const Row& row = results.rows[i];
    const auto fail = [&](const std::string& cause) {
      mistakes.add(ResultsError(fmt::format(".results[{}]", i), cause).mistake());
    };
    if (row.origin >= results.origins.size())
      fail(fmt::format("the origin of {} is not in the file", row.id));
    if (!names.emplace(row.id, row.device).second)
      fail(fmt::format("the row {} on {} is there twice; remove one", row.id, row.device));
  }
}

}  // namespace

Results results_from_json(std::string text, StoredComparison* verdicts) {
  const JsonText checked(std::move(text), "results");
  Results results;
  Mistakes mistakes = checked.repeated_keys();
  try {
    const Json json = parse_taking_rows(checked, results.rows, mistakes);
    check_kind(json);
    read(json, results.origins[0]);
    member(json, "origins", results.origins);
    if (results.origins.empty()) throw ResultsError(".origins", "the list is empty");
    if (verdicts != nullptr) read(json, *verdicts);
  } catch (const ResultsError& error) {
    // The rows of another version, or of another kind of file, are not mistakes.
    throw BadInput(checked.located({error.mistake()}));
  }
  if (mistakes.all().empty()) check_rows(results, mistakes);
  if (!mistakes.all().empty()) throw BadInput(checked.located(mistakes.all()));
  return results;
}

}  // namespace vkdrift
