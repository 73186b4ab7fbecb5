#include "cmd/config/loader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "cmd/config/embedded.hpp"
#include "cmd/config/parse_case.hpp"
#include "cmd/config/parse_judging.hpp"
#include "cmd/config/parse_names.hpp"
#include "cmd/config/parse_variants.hpp"
#include "cmd/outcome.hpp"
#include "kernels/ops/catalog.hpp"
#include "kernels/own/shader_files.hpp"
#include "kernels/files/whole_file.hpp"

namespace vkdrift {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t format_version = 1;

std::string read_text(const fs::path& file) {
  try {
    return read_whole_file(file, std::size_t{64} << 20U);
  } catch (const FileError& error) {
    throw ConfigError(error.what());
  }
}

void check_top_level(const Node& root) {
  if (const auto version = root.find("version"); version && version->integer() != format_version) {
    version->fail(fmt::format("this release reads only version {}; write that, or upgrade vkdrift",
                              format_version));
  }
  if (root.find("results") && !root.find("cases")) {
    root.fail("these are results, not a config; keep them out of a folder of configs");
  }
  root.allow_only({"version", "name", "description", "defaults", "cases", "$schema"});
  if (const auto description = root.find("description")) std::ignore = description->string();
}

/// A name is easier to find in a long file than a position.
std::string with_case_name(const Node& node, std::string_view message) {
  const std::optional<Node> name = node.is_object() ? node.find("name") : std::nullopt;
  if (!name || !name->is_string() || !message.starts_with(node.path())) return std::string(message);
  return fmt::format("case '{}': {}", printable(name->string()), message);
}

}  // namespace

ConfigLoader::ConfigLoader(std::int64_t seed, ThreadPool& pool)
    : seed_(seed), pool_(pool), shader_files_(std::make_shared<ShaderFiles>()) {}

Names ConfigLoader::variant_names() const {
  Names names = all_variant_names();
  names.insert(names.end(), own_variant_names_.begin(), own_variant_names_.end());
  return names;
}

void ConfigLoader::add_path(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    add_folder(path);
    return;
  }
  try {
    add_text(read_text(path), path);
  } catch (const ConfigError& error) {
    report(path, error.what());
  }
}

void ConfigLoader::add_folder(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (entry.path().extension() == ".json" && !hidden) files.push_back(entry.path());
  }
  if (error) {
    report(folder, fmt::format("it cannot be listed ({}); check the path", error.message()));
  } else if (files.empty()) {
    report(folder, "there is no .json file directly in this folder; name a config or a subfolder");
  }
  std::sort(files.begin(), files.end());
  for (const fs::path& file : files) add_path(file);
}

void ConfigLoader::add_embedded_suite() {
  const std::size_t first = cases_.size();
  for (const auto& [name, text] : embedded_suite()) add_text(text, name);
  for (std::size_t i = first; i < cases_.size(); ++i) cases_[i].config.clear();
}

void ConfigLoader::add_text(std::string_view text, const fs::path& file) {
  try {
    add_config(Node::parse(text), file);
  } catch (const ConfigError& error) {
    report(file, error.what());
  }
}

void ConfigLoader::add_config(const Node& root, const fs::path& file) {
  check_top_level(root);
  for (std::string& own : own_variant_names(root)) own_variant_names_.insert(std::move(own));
  if (const auto defaults = root.find("defaults")) check_defaults(*defaults, variant_names());
  const std::optional<Node> name = root.find("name");
  const std::string suite = name ? parse_name(*name) : file.stem().string();
  const CaseContext context{.folder = file.parent_path(),
                            .defaults = root.find("defaults"),
                            .seed = seed_,
                            .pool = pool_,
                            .shader_files = shader_files_,
                            .variant_names = variant_names()};
  const Node list = root.require("cases", "a list of cases");
  const std::vector<Node> nodes = list.list();
  if (nodes.empty()) list.fail("the list is empty; add a case");

  for (const Node& node : nodes) {
    try {
      std::vector<Case> points = parse_case(node, context);
      const auto [earlier, is_new] = places_by_id_.emplace(
          suite + "/" + points.front().name, fmt::format("{} of {}", node.path(), file.string()));
      if (!is_new) {
        node.fail(fmt::format("the name '{}' is already that of {}; rename one", earlier->first,
                              earlier->second));
      }
      for (Case& point : points) {
        point.config = file.string();
        point.suite = suite;
        cases_.push_back(std::move(point));
      }
    } catch (const ConfigError& error) {
      report(file, with_case_name(node, error.what()));
    }
  }
}

void ConfigLoader::add_known_failures(const fs::path& file) {
  try {
    const auto entries = parse_known_failures(Node::parse(read_text(file)), variant_names());
    known_failures_.insert(known_failures_.end(), entries.begin(), entries.end());
  } catch (const ConfigError& error) {
    report(file, error.what());
  }
}

void ConfigLoader::report(const fs::path& file, std::string_view message) {
  // A mistake in the defaults shows in every case.
  std::string mistake = fmt::format("{}: {}", file.string(), message);
  if (std::find(mistakes_.begin(), mistakes_.end(), mistake) == mistakes_.end()) {
    mistakes_.push_back(std::move(mistake));
  }
}

void refuse_mistakes(const std::vector<std::string>& mistakes) {
  if (mistakes.size() == 1) throw UsageError(mistakes.front());
  if (!mistakes.empty())
    throw UsageError(
        fmt::format("{} mistakes:\n  {}", mistakes.size(), fmt::join(mistakes, "\n  ")));
}

std::vector<Case> ConfigLoader::finish() {
  refuse_mistakes(mistakes_);
  for (Case& loaded : cases_) {
    loaded.known_failures.insert(loaded.known_failures.end(), known_failures_.begin(),
                                 known_failures_.end());
  }
  return std::move(cases_);
}

}  // namespace vkdrift
