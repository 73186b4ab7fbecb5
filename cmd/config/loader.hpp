#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <set>
#include "cmd/config/case.hpp"

namespace vkdrift {

class Node;
class ShaderFiles;

/// Reads and checks configs. Mistakes pile up, the first of each case, until finish().
class ConfigLoader {
 public:
  /// `seed` is the run's, since random indices are checked as they will be used.
  ConfigLoader(std::int64_t seed, ThreadPool& pool);

  /// A config, or the *.json files directly in a folder, in name order.
  void add_path(const std::filesystem::path& path);
  void add_embedded_suite();
  /// `file` names the text in messages, and anchors its relative paths.
  void add_text(std::string_view text, const std::filesystem::path& file);

  /// The entries apply to every case. They can name the users' variants that were added before.
  void add_known_failures(const std::filesystem::path& file);

  /// Throws a UsageError that lists every mistake.
  std::vector<Case> finish();

 private:
  void add_folder(const std::filesystem::path& folder);
  void add_config(const Node& root, const std::filesystem::path& file);
  void report(const std::filesystem::path& file, std::string_view message);

  [[nodiscard]] std::vector<std::string_view> variant_names() const;

  std::int64_t seed_;
  ThreadPool& pool_;
  std::shared_ptr<ShaderFiles> shader_files_;
  std::set<std::string> own_variant_names_;
  std::vector<Case> cases_;
  std::map<std::string, std::string> places_by_id_;
  std::vector<KnownFailure> known_failures_;
  std::vector<std::string> mistakes_;
};

/// Throws a UsageError that lists the mistakes, if there are any.
void refuse_mistakes(const std::vector<std::string>& mistakes);

}  // namespace vkdrift
