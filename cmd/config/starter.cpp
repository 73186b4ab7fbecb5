#include "cmd/config/embedded.hpp"

#include <fmt/format.h>
#include "cmd/config/node.hpp"

namespace vkdrift {

namespace {

using Settings = std::map<std::string, std::string, std::less<>>;

/// Replaces each @name|default@ with the setting of that name, or else with the default.
std::string fill_in(std::string_view pattern, const Settings& settings) {
  std::string text;
  for (std::size_t open = pattern.find('@'); open != std::string_view::npos;
       open = pattern.find('@')) {
    const std::size_t close = pattern.find('@', open + 1);
    const std::string_view field = pattern.substr(open + 1, close - open - 1);
    const std::size_t bar = field.find('|');
    const auto setting = settings.find(field.substr(0, bar));
    text.append(pattern.substr(0, open))
        .append(setting != settings.end() ? setting->second : field.substr(bar + 1));
    pattern.remove_prefix(close + 1);
  }
  return text.append(pattern);
}

}  // namespace

Starter starter_for(const Op& op) {
  const auto& files = embedded_starters();
  std::vector<std::string_view> built_in;
  for (const Variant& variant : op.variants) {
    if (!variant.only_for && variant.suits == nullptr && variant.runs_unnamed())
      built_in.push_back(variant.name);
  }
  Settings settings{{"op", std::string(op.name)},
                    {"built_in", fmt::format(R"("{}")", fmt::join(built_in, R"(", ")"))}};
  const Node entry = Node(std::make_shared<Document>(std::string(files.at("ops.json.in"))))
                         .require(op.name, "a starter");
  for (const auto& [name, value] : entry.members())
    settings[name] = value.is_string() ? value.string() : value.dump();
  const std::string& family = settings.at("starter");
  settings["case"] = fill_in(files.at(family + ".json.in"), settings);
  return {.config = fill_in(files.at("frame.json.in"), settings),
          .shader = fill_in(files.at(family + ".comp.in"), settings)};
}

}  // namespace vkdrift
