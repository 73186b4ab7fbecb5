#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <functional>
#include <set>
#include "cmd/config/case.hpp"
#include "cmd/config/footprint.hpp"
#include "cmd/config/node.hpp"

namespace vkdrift {

class ShaderFiles;
struct CaseContext;

/// Reads and checks configs. Mistakes pile up until finish().
class ConfigLoader {
 public:
  /// `seed` is the run's, since random indices are checked as they will be used.
  ConfigLoader(std::int64_t seed, ThreadPool& pool);

  /// A config, or the *.json files directly in a folder, in name order.
  void add_path(const std::filesystem::path& path);
  void add_embedded_suite();
  /// `file` names the text in messages, and anchors its relative paths.
  void add_text(std::string text, const std::filesystem::path& file);

  /// The entries apply to every case. They can name the users' variants that were added before.
  void add_known_failures(const std::filesystem::path& file);

  /// Throws a UsageError that lists every mistake.
  std::vector<Case> finish();

  /// What the user should know, though it is no mistake.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  using Reader = std::function<void(const std::shared_ptr<Document>&, Mistakes&)>;

  void add_folder(const std::filesystem::path& folder);
  void add_config(const std::shared_ptr<Document>& document, const std::filesystem::path& file,
                  Mistakes& mistakes);
  void add_case(const Node& node, const CaseContext& context, const Case& origin);
  std::optional<std::string> read(const std::filesystem::path& file);
  void parse(std::string text, const std::filesystem::path& file, const Reader& reader);
  void report(const std::filesystem::path& file, const std::vector<Mistake>& mistakes);

  [[nodiscard]] std::vector<std::string_view> variant_names() const;

  std::int64_t seed_;
  ThreadPool& pool_;
  std::shared_ptr<ShaderFiles> shader_files_;
  std::set<std::string> own_variant_names_;
  std::vector<Case> cases_;
  std::map<std::string, std::string> places_by_id_;
  std::vector<KnownFailure> known_failures_;
  Footprint footprint_;
  std::vector<std::string> mistakes_;
  std::vector<std::string> notes_;
};

/// Those directly in it, in name order.
std::vector<std::filesystem::path> configs_in(const std::filesystem::path& folder,
                                              std::error_code& error);

/// The JSON Schema of configs, from the declared keys and the catalog.
std::string config_schema();

/// All that the config said of this case at this point of its sweep, but for its known failures. It
/// lets another process make the case without the file, and without parsing the other cases.
std::string excerpt_of(const Case& source);

/// `config` anchors relative paths. Leaves `config` and `suite` of the case to the caller.
Case parse_excerpt(std::string text, const std::filesystem::path& config, std::int64_t seed,
                   std::shared_ptr<ShaderFiles> shaders, ThreadPool& pool);

}  // namespace vkdrift
