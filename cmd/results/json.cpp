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
std::string one_per_line(const std::vector<Item>& items) {
  std::string text = "[";
  for (const Item& item : items) {
    text += text.size() == 1 ? "\n    " : ",\n    ";
    if constexpr (std::is_same_v<Item, RowChange>) {
      text +=
          dump(to_stored(StoredChange{item, {.id = item.row().id, .device = item.row().device}}));
    } else {
      text += dump(to_stored(item));
    }
  }
  return text + "\n  ]";
}

Mistake mistake_at(const std::string& path, const std::string& cause) {
  const bool has_cure = cause.find("; ") != std::string::npos;
  return {path.empty() ? "" : path.substr(1),
          cause + (has_cure ? "" : "; mend it, or write the file again with --json")};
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
      throw StoredError(".results",
                        fmt::format("it is above the limit of {} rows; split the run", most_rows));
    try {
      if (!mistakes.is_full()) read_stored(parsed, rows.emplace_back());
    } catch (const StoredError& error) {
      mistakes.add(
          mistake_at(fmt::format(".results[{}]{}", rows.size() - 1, error.path), error.what()));
    }
    return false;
  });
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
void read_rest(Json json, Results& results, StoredComparison* verdicts) {
  Keys keys = Keys::reading(json);
  keys.always("origins", results.origins);
  if (results.origins.empty()) throw StoredError(".origins", "the list is empty");
  if (verdicts != nullptr) {
    std::vector<StoredChange> changes;
    std::vector<std::string> caveats;
    keys.always("comparison", changes);
    keys.always("caveats", caveats);
    verdicts->add(std::move(changes), caveats);
  }
  const bool is_merged = json.contains("origins");
  for (const char* key : {"version", "origins", "results", "comparison", "caveats"})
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
  if (is_merged) add("origins", one_per_line(results.origins));
  add("devices", one_per_line(results.devices()));
  add("results", one_per_line(results.rows));
  if (comparison != nullptr) {
    add("caveats", dump(comparison->caveats));
    add("comparison", one_per_line(comparison->rows));
  }
  return text + "\n}\n";
}

Results results_from_json(std::string text, StoredComparison* verdicts) {
  const JsonText checked(std::move(text), "results");
  Results results;
  Mistakes mistakes = checked.repeated_keys();
  try {
    Json json = parse_taking_rows(checked, results.rows, mistakes);
    check_kind(json);
    read_rest(std::move(json), results, verdicts);
  } catch (const StoredError& error) {
    // The rows of another version, or of another kind of file, are not mistakes.
    throw BadInput(checked.located({mistake_at(error.path, error.what())}));
  }
  if (mistakes.all().empty()) check_rows(results, mistakes);
  if (!mistakes.all().empty()) throw BadInput(checked.located(mistakes.all()));
  return results;
}

}  // namespace vkdrift
