#include "cmd/config/loader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "cmd/config/embedded.hpp"
#include "cmd/config/keys.hpp"
#include "cmd/outcome.hpp"
#include "cmd/text/names.hpp"
#include "kernels/ops/catalog.hpp"
#include "kernels/own/shader_files.hpp"
#include "kernels/platform/files.hpp"

namespace vkdrift {
namespace {

namespace fs = std::filesystem;

/// Nothing else in a file of another kind is worth reporting.
void check_kind(const Node& root) {
  if (const auto version = key::version(root); version && version->integer() != config_version) {
    version->fail(fmt::format("this release reads only version {}; write that, or upgrade vkdrift",
                              config_version));
  }
  if (root.find(key::cases)) return;
  if (root.find("results"))
    root.fail("these are results, not a config; keep them out of a folder of configs");
  if (root.find(key::op)) root.fail(R"(this is one case; put it inside {"cases": [...]})");
}

/// A name is easier to find in a long file than a position.
std::string case_name_of(const Node& node) {
  const std::optional<Node> name = node.is_object() ? node.find(key::case_name) : std::nullopt;
  return name && name->is_string() ? name->string() : "";
}

}  // namespace

ConfigLoader::ConfigLoader(std::int64_t seed, ThreadPool& pool)
    : seed_(seed), pool_(pool), shader_files_(std::make_shared<ShaderFiles>()) {}

Names ConfigLoader::variant_names() const {
  Names names = all_variant_names();
  names.push_back(Chain::name);
  append(names, own_variant_names_);
  return names;
}

void ConfigLoader::add_path(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    add_folder(path);
    return;
  }
  if (auto text = read(path)) add_text(*std::move(text), path);
}

std::vector<fs::path> configs_in(const fs::path& folder, std::error_code& error) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    const std::string extension = folded(entry.path().extension().string());
    if ((extension == ".json" || extension == ".jsonc") && !hidden) files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

void ConfigLoader::add_folder(const fs::path& folder) {
  std::error_code error;
  const std::vector<fs::path> files = configs_in(folder, error);
  if (error) {
    report(folder,
           {{.message = fmt::format("it cannot be listed ({}); check the path", error.message())}});
  } else if (files.empty()) {
    report(folder,
           {{.message =
                 "there is no .json file directly in this folder; name a config or a subfolder"}});
  }
  for (const fs::path& file : files) add_path(file);
}

void ConfigLoader::add_embedded_suite() {
  const std::size_t first = cases_.size();
  for (const auto& [name, text] : embedded_suite()) add_text(std::string(text), name);
  for (std::size_t i = first; i < cases_.size(); ++i) cases_[i].config.clear();
}

void ConfigLoader::add_text(std::string text, const fs::path& file) {
  parse(std::move(text), file, [&](const std::shared_ptr<Document>& document, Mistakes& mistakes) {
    add_config(document, file, mistakes);
  });
}

void ConfigLoader::add_config(const std::shared_ptr<Document>& document, const fs::path& file,
                              Mistakes& mistakes) {
  const Node root(document);
  check_kind(root);
  Case origin{.config = file.string(), .document = document, .suite = file.stem().string()};
  mistakes.attempt([&] { key::config.check(root); });
  mistakes.attempt([&] { origin.suite = key::suite(root, origin.suite); });
  mistakes.attempt([&] { key::description(root); });

  if (const auto omissions = key::not_captured(root))
    mistakes.attempt([&] { append(notes_, parse_omissions(*omissions)); });

  const Node list = key::cases.in(root);
  const std::vector<Node> nodes = list.list();
  std::optional<Node> defaults = key::defaults(root);
  for (const Node& node : nodes) add_own_variant_names(node, own_variant_names_);
  if (defaults) add_own_variant_names(*defaults, own_variant_names_);
  if (defaults) mistakes.attempt([&] { check_defaults(*defaults, variant_names()); });
  if (defaults && !defaults->is_object()) defaults.reset();
  if (nodes.empty()) list.fail("the list is empty; add a case");

  UserFiles files(file.parent_path());
  const CaseContext context{.files = files,
                            .footprint = footprint_,
                            .defaults = defaults,
                            .seed = seed_,
                            .pool = pool_,
                            .shader_files = shader_files_,
                            .variant_names = variant_names()};
  for (const Node& node : nodes) {
    if (mistakes.is_full()) break;
    Mistakes own;
    own.attempt([&] { add_case(node, context, origin); });
    for (Mistake mistake : own.all()) {
      if (mistake.path.starts_with(node.path())) mistake.case_name = case_name_of(node);
      mistakes.add(std::move(mistake));
    }
  }
  for (const Mistake& note : document->text().located(files.notes()))
    notes_.push_back(note.describe(origin.config));
}

void ConfigLoader::add_case(const Node& node, const CaseContext& context, const Case& origin) {
  Mistakes mistakes;
  if (const std::string name = case_name_of(node); !name.empty()) {
    const auto [earlier, is_new] = places_by_id_.emplace(
        origin.suite + "/" + name, fmt::format("{} of {}", node.path(), origin.config));
    if (!is_new) {
      mistakes.add({.path = node.path() + ".name",
                    .message = fmt::format("the name '{}' is already that of {}; rename one",
                                           printable(earlier->first), earlier->second)});
    }
  }
  mistakes.attempt([&] {
    for (Case& point : parse_case(node, context)) {
      point.config = origin.config;
      point.document = origin.document;
      point.suite = origin.suite;
      cases_.push_back(std::move(point));
    }
  });
  mistakes.throw_if_any();
}

void ConfigLoader::add_known_failures(const fs::path& file) {
  std::optional<std::string> text = read(file);
  if (!text) return;
  parse(*std::move(text), file, [&](const std::shared_ptr<Document>& document, Mistakes&) {
    const Node root(document);
    if (root.is_object() && root.find(key::cases))
      root.fail("this is a config; write a list of known failures, as in its known_failures");
    const auto entries = parse_known_failures(root, variant_names());
    append(known_failures_, entries);
  });
}

std::optional<std::string> ConfigLoader::read(const fs::path& file) {
  try {
    return read_whole_file(file, most_config_bytes);
  } catch (const FileError& error) {
    report(file, {{.message = error.what()}});
    return std::nullopt;
  }
}

void ConfigLoader::parse(std::string text, const fs::path& file, const Reader& reader) {
  try {
    const auto document = std::make_shared<Document>(std::move(text));
    Mistakes mistakes = document->text().repeated_keys();
    mistakes.attempt([&] { reader(document, mistakes); });
    report(file, document->text().located(mistakes.all()));
  } catch (const BadInput& error) {
    report(file, error.mistakes());
  }
}

void ConfigLoader::report(const fs::path& file, const std::vector<Mistake>& mistakes) {
  for (const Mistake& mistake : mistakes) mistakes_.push_back(mistake.describe(file.string()));
}

std::vector<Case> ConfigLoader::finish() {
  refuse_mistakes(mistakes_);
  for (Case& loaded : cases_) {
    append(loaded.known_failures, known_failures_);
  }
  return std::move(cases_);
}

}  // namespace vkdrift
