#include "cmd/results/json.hpp"

#include <set>
#include "cmd/results/result_keys.hpp"
#include "cmd/text/json_text.hpp"

namespace vkdrift {
namespace {

using Json = StoredJson;

constexpr int results_version = 1;

/// Names come from drivers and file systems, and need not be UTF-8.
std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <typename Item>
void add_list(std::string_view key, const std::vector<Item>& items, std::string& text) {
  text += fmt::format(",\n  \"{}\": [", key);
  for (const Item& item : items) {
    text += &item == items.data() ? "\n    " : ",\n    ";
    if constexpr (std::is_same_v<Item, RowChange>) {
      text +=
          dump(to_stored(StoredChange{item, {.id = item.row().id, .device = item.row().device}}));
    } else {
      text += dump(to_stored(item));
    }
  }
  text += "\n  ]";
}

Mistake mistake_at(const std::string& path, const std::string& cause) {
  const bool has_cure = cause.find("; ") != std::string::npos;
  return {path.empty() ? "" : path.substr(1),
          cause + (has_cure ? "" : "; mend it, or write the file again with --json")};
}

/// Reads the items of a list as they end, since the whole tree would be five times the size of the
/// file.
template <typename Item>
Takers::value_type taking(const std::string& key, std::vector<Item>& items, Mistakes& mistakes) {
  return {key, [key, &items, &mistakes](const Json& json) {
            // A comparison also has the baseline's missing rows.
            if (items.size() == most_rows * (key == "results" ? 1 : 2))
              throw BadInput(
                  key, fmt::format("it is above the limit of {} rows; split the run", most_rows));
            try {
              if (!mistakes.is_full()) read_stored(json, items.emplace_back());
            } catch (const StoredError& error) {
              mistakes.add(mistake_at(fmt::format(".{}[{}]{}", key, items.size() - 1, error.path),
                                      error.what()));
            }
          }};
}

void check_kind(const Json& json) {
  if (!json.contains("results") || !json["results"].is_array())
    throw StoredError("", "these are not results; name a file that --json wrote");
  std::int64_t version = 0;
  Keys::reading(json).required("version", version);
  if (version != results_version)
    throw StoredError(".version", fmt::format("this release reads only version {}; upgrade vkdrift",
                                              results_version));
}

void check_rows(const Results& results, Mistakes& mistakes) {
  std::set<std::pair<std::string_view, std::string_view>> names;
  for (std::size_t i = 0; i < results.rows.size(); ++i) {
    const Row& row = results.rows[i];
    const auto fail = [&](const std::string& cause) {
      mistakes.add(mistake_at(fmt::format(".results[{}]", i), cause));
    };
    if (row.origin >= results.origins.size())
      fail(fmt::format("the origin of {} is not in the file", row.id));
    if (!names.emplace(row.id, row.device).second)
      fail(fmt::format("the row {} on {} is there twice; remove one", row.id, row.device));
  }
}

/// All but the rows. The top level is the origin of one run, and a summary of merged ones.
void read_rest(Json json, Results& results, std::vector<StoredChange> changes,
               StoredComparison* verdicts) {
  Keys keys = Keys::reading(json);
  keys.always("origins", results.origins);
  if (results.origins.empty()) throw StoredError(".origins", "the list is empty");
  if (verdicts != nullptr) {
    std::vector<std::string> caveats;
    keys.always("caveats", caveats);
    verdicts->add(std::move(changes), caveats);
    keys.always("gate_void", verdicts->why_void);
  }
  const bool is_merged = json.contains("origins");
  for (const char* key : {"version", "origins", "results", "comparison", "caveats", "gate_void"})
    json.erase(key);
  Origin top;
  read_stored(json, top);
  if (!is_merged) results.origins[0] = top;
  results.origins[0].other_keys.merge(top.other_keys);
}

}  // namespace

std::string results_to_json(const Results& results, const Comparison* comparison) {
  std::string text = fmt::format("{{\n  \"version\": {}", results_version);
  const auto add = [&](std::string_view key, const std::string& value) {
    text += fmt::format(",\n  {}: {}", dump(key), value);
  };
  // Growing would hold it twice, and room that is not used costs nothing.
  text.reserve(4096 * results.rows.size());
  const bool is_merged = results.origins.size() > 1;
  Origin top = results.origins.at(0);
  if (is_merged) {
    top.shard.reset();
    top.arguments.clear();
    top.interrupted = results.was_interrupted();
  }
  Json head = to_stored(top);
  head.erase("devices");
  for (const auto& item : head.items()) add(item.key(), dump(item.value()));
  if (is_merged) add_list("origins", results.origins, text);
  add_list("devices", results.devices(), text);
  add_list("results", results.rows, text);
  if (comparison != nullptr) {
    add("caveats", dump(comparison->caveats));
    if (!comparison->why_void.empty()) add("gate_void", dump(comparison->why_void));
    add_list("comparison", comparison->rows, text);
  }
  text += "\n}\n";
  return text;
}

Results results_from_json(std::string text, StoredComparison* verdicts) {
  Results results;
  std::vector<StoredChange> changes;
  Mistakes mistakes;
  Takers takers{taking("results", results.rows, mistakes), {"comparison", [](const Json&) {}}};
  if (verdicts != nullptr) takers["comparison"] = taking("comparison", changes, mistakes).second;
  Json json;
  const JsonText checked(std::move(text), json, takers);
  for (const Mistake& repeated : checked.repeated_keys().all()) mistakes.add(repeated);
  try {
    check_kind(json);
    read_rest(std::move(json), results, std::move(changes), verdicts);
  } catch (const StoredError& error) {
    // The rows of another version, or of another kind of file, are not mistakes.
    throw BadInput(checked.located({mistake_at(error.path, error.what())}));
  }
  if (mistakes.all().empty()) check_rows(results, mistakes);
  if (!mistakes.all().empty()) throw BadInput(checked.located(mistakes.all()));
  return results;
}

}  // namespace vkdrift
