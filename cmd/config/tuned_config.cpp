#include "cmd/config/tuned_config.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include "cmd/config/limits.hpp"
#include "cmd/results/json_keys.hpp"

namespace vkdrift {

namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

Json as_list(const Json& json) { return json.is_array() ? json : Json::array({json}); }

/// A null key is as good as none, once it has set a default aside.
void drop_nulls(Json& json) {
  for (auto item = json.begin(); json.is_structured() && item != json.end();) {
    drop_nulls(*item);
    item = json.is_object() && item->is_null() ? json.erase(item) : std::next(item);
  }
}

class PathRewriter {
 public:
  PathRewriter(const fs::path& source, const fs::path& target)
      : from_(fs::absolute(source).parent_path()), to_(fs::absolute(target).parent_path()) {}

  void rewrite_case(Json& source) const {
    for (Json& tensor : source["inputs"]) rewrite(tensor, "file");
    if (source.contains("expected") && source.contains("outputs")) {
      for (Json& tensor : source["expected"]) rewrite(tensor, "file");
    } else if (source.contains("expected")) {
      rewrite(source["expected"], "file");
    }
    if (source.contains("captured")) {
      for (Json& tensor : source["captured"]["outputs"]) rewrite(tensor, "file");
    }
    if (!source.contains("variants")) return;
    source["variants"] = as_list(source["variants"]);
    for (Json& variant : source["variants"]) {
      rewrite_pass(variant);
      if (!variant.contains("passes")) continue;
      variant["passes"] = as_list(variant["passes"]);
      for (Json& pass : variant["passes"]) rewrite_pass(pass);
    }
  }

 private:
  void rewrite_pass(Json& pass) const {
    rewrite(pass, "shader");
    rewrite(pass, "preamble");
    rewrite(pass, "include_dirs");
  }

  /// One path, or a list. Iterating a string yields itself.
  void rewrite(Json& object, const char* key) const {
    if (!object.contains(key)) return;
    for (Json& item : object[key]) {
      const fs::path path = item.get<std::string>();
      if (path.is_relative()) item = fs::proximate(from_ / path, to_).generic_string();
    }
  }

  fs::path from_;
  fs::path to_;
};

/// A user's variant keeps its description, and a reference variant the first point of its sweep.
Json variants_for(const Json& source, const Row& winner) {
  Json variants = Json::array({{{"name", winner.variant}}});
  for (Json entry : source.value("variants", Json::array())) {
    if (!entry.contains("shader") && !entry.contains("passes")) continue;
    if (entry["name"] == winner.variant) {
      entry.erase("where");
      variants[0] = entry;
    } else if (entry["name"] == (source.contains("captured") ? std::string(Captured::variant_name)
                                                             : source.value("reference", ""))) {
      variants.push_back(entry);
    }
  }
  if (!winner.params.empty()) variants[0]["params"] = to_stored(winner.params);
  return variants;
}

Json case_for(Json source, const Row& winner, bool shares_name) {
  source["variants"] = variants_for(source, winner);
  source["backends"] = {winner.backend};
  source["precision"] = winner.precision;
  source.erase("known_failures");
  source.erase("standard");
  if (!winner.standard.empty()) source["standard"] = winner.standard;
  if (source.contains("steps")) {
    if (winner.variant == Chain::name) source.erase("variants");
    source.erase("attrs");
  }
  if (!winner.sweep.empty()) source["sweep"] = to_stored(winner.sweep);
  if (shares_name) {
    source["name"] = fmt::format("{}-{}-{}{}{}", winner.case_name, winner.backend, winner.precision,
                                 winner.sweep.empty() ? "" : "-", format_params(winner.sweep, ","));
  }
  return source;
}

/// Lists of numbers, and whatever else fits, stay on one line.
std::string indented(const Json& json, const std::string& indent) {
  constexpr std::size_t longest_line = 88;
  std::string flat = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  if (flat.size() <= longest_line || !json.is_structured() ||
      (json.is_array() && json[0].is_primitive()))
    return flat;
  std::string text = json.is_array() ? "[" : "{";
  for (const auto& item : json.items()) {
    text += fmt::format("{}\n  {}{}{}", text.size() > 1 ? "," : "", indent,
                        json.is_array() ? "" : Json(item.key()).dump() + ": ",
                        indented(item.value(), indent + "  "));
  }
  return text + "\n" + indent + (json.is_array() ? "]" : "}");
}

}  // namespace

TunedConfig::TunedConfig(const Case& source, const fs::path& target) {
  Json root = source.document->respelled();
  const PathRewriter paths(source.config, target);
  const Json defaults = root["defaults"].is_object() ? root["defaults"] : Json::object();
  for (Json& one : root["cases"]) {
    for (const auto& setting : defaults.items()) {
      const bool is_for_single_ops = setting.key() == "variants" && one.contains("steps");
      if (!one.contains(setting.key()) && !is_for_single_ops) one[setting.key()] = setting.value();
    }
    drop_nulls(one);
    paths.rewrite_case(one);
  }
  root_ = std::make_shared<const Json>(std::move(root));
}

std::string TunedConfig::text(const std::vector<Row>& winners) const {
  Json config{{"version", config_version},
              {"name", winners.at(0).suite + "-tuned"},
              {"description", "Tuned on " + winners[0].device + "."},
              {"cases", Json::array()}};
  for (const Row& winner : winners) {
    const auto is_namesake = [&](const Row& other) { return other.case_name == winner.case_name; };
    for (const Json& source : root_->at("cases")) {
      if (source["name"] != winner.case_name) continue;
      config["cases"].push_back(
          case_for(source, winner, std::ranges::count_if(winners, is_namesake) > 1));
    }
  }
  return format_config(config);
}

std::string format_config(const Json& config) { return indented(config, "") + '\n'; }

}  // namespace vkdrift
