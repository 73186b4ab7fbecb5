#include "cmd/results/json.hpp"

#include <future>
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

/// Each with a comma behind it.
template <typename Item>
std::string lines_of(std::span<const Item> items) {
  std::string text;
  for (const Item& item : items) {
    text += "\n    ";
    if constexpr (std::is_same_v<Item, RowChange>) {
      text +=
          dump(to_stored(StoredChange{item, {.id = item.row().id, .device = item.row().device}}));
    } else {
      text += dump(to_stored(item));
    }
    text += ',';
  }
  return text;
}

template <typename Item>
void add_list(std::string_view key, const std::vector<Item>& items, std::string& text) {
  text += fmt::format(",\n  \"{}\": [", key);
  constexpr std::size_t batch_size = 1024;
  std::span<const Item> rest = items;
  for (; rest.size() > 2 * batch_size; rest = rest.subspan(2 * batch_size)) {
    auto second =
        std::async(std::launch::async, lines_of<Item>, rest.subspan(batch_size, batch_size));
    text += lines_of(rest.first(batch_size));
    text += second.get();
  }
  text += lines_of(rest);
  if (!items.empty()) text.pop_back();
  text += "\n  ]";
}

Mistake mistake_at(const std::string& path, const std::string& cause) {
  const bool has_cure = cause.find("; ") != std::string::npos;
  return {path.empty() ? "" : path.substr(1),
          cause + (has_cure ? "" : "; mend it, or write the file again with --json")};
}

/// Reads the items of a list as they come, since the whole tree would be five times the size of the
/// file. A batch is read on another core while the next is parsed.
template <typename Item>
class ListReader {
 public:
  ListReader(std::string key, std::size_t limit) : key_(std::move(key)), limit_(limit) {}

  Takers::value_type taker() {
    return {key_, [this](Json&& json) {
              if (++taken_ > limit_)
                throw BadInput(
                    key_, fmt::format("it is above the limit of {} rows; split the run", limit_));
              batch_.push_back(std::move(json));
              if (batch_.size() < batch_size) return;
              if (reading_.valid()) reading_.get();
              reading_ = std::async(
                  std::launch::async,
                  [this, full = std::exchange(batch_, {})]() mutable { read(std::move(full)); });
            }};
  }

  std::vector<Item> finish(Mistakes& mistakes) {
    if (reading_.valid()) reading_.get();
    read(std::move(batch_));
    for (const Mistake& mistake : mistakes_.all()) mistakes.add(mistake);
    return std::move(items_);
  }

 private:
  static constexpr std::size_t batch_size = 256;

  void read(std::vector<Json> batch) {
    for (Json& json : batch) {
      try {
        if (!mistakes_.is_full()) read_stored(std::exchange(json, {}), items_.emplace_back());
      } catch (const StoredError& error) {
        mistakes_.add(mistake_at(fmt::format(".{}[{}]{}", key_, items_.size() - 1, error.path),
                                 error.what()));
      }
    }
  }

  std::string key_;
  std::size_t limit_;
  std::size_t taken_ = 0;
  std::vector<Json> batch_;
  std::vector<Item> items_;
  Mistakes mistakes_;
  std::future<void> reading_;  ///< last, so that it is waited for first
};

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
  ListReader<Row> rows("results", most_rows);
  // A comparison also has the baseline's missing rows.
  ListReader<StoredChange> changes("comparison", 2 * most_rows);
  const Takers takers{rows.taker(), verdicts != nullptr
                                        ? changes.taker()
                                        : Takers::value_type("comparison", [](Json&&) {})};
  Json json;
  const JsonText checked(std::move(text), json, takers);
  Mistakes mistakes = checked.repeated_keys();
  Results results{.rows = rows.finish(mistakes)};
  try {
    check_kind(json);
    read_rest(std::move(json), results, changes.finish(mistakes), verdicts);
  } catch (const StoredError& error) {
    // The rows of another version, or of another kind of file, are not mistakes.
    throw BadInput(checked.located({mistake_at(error.path, error.what())}));
  }
  if (mistakes.all().empty()) check_rows(results, mistakes);
  if (!mistakes.all().empty()) throw BadInput(checked.located(mistakes.all()));
  return results;
}

}  // namespace vkdrift
