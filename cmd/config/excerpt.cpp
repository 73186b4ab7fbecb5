#include "cmd/config/loader.hpp"

#include <fmt/core.h>
#include "cmd/config/parse_case.hpp"
#include "cmd/results/json_keys.hpp"
#include "cmd/text/names.hpp"

namespace vkdrift {

std::string excerpt_of(const Case& source) {
  const Node root(std::const_pointer_cast<Document>(source.document));
  const std::size_t index = std::stoul(source.place.substr(source.place.find('[') + 1));
  std::string members = R"("known_failures": null, "sweep": )" + to_stored(source.sweep).dump();
  for (const auto& [key, value] : root.require("cases", "").item(index).members()) {
    if (!spells(key, "known_failures") && !spells(key, "sweep"))
      members += fmt::format(", {}: {}", Document::Json(key).dump(), value.dump());
  }
  const std::optional<Node> defaults = root.find("defaults");
  return fmt::format(R"({{"defaults": {}, "case": {{{}}}}})", defaults ? defaults->dump() : "null",
                     members);
}

Case parse_excerpt(std::string text, const std::filesystem::path& config, std::int64_t seed,
                   std::shared_ptr<ShaderFiles> shaders, ThreadPool& pool) {
  const Node root(std::make_shared<Document>(std::move(text)));
  UserFiles files(config.parent_path());
  Footprint footprint;
  return parse_case(root.require("case", ""),
                    {files, footprint, root.find("defaults"), seed, pool, std::move(shaders)})
      .at(0);
}

}  // namespace vkdrift
