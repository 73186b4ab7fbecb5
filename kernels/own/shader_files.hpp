#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <tuple>
#include <vector>
#include "kernels/shader/compiler.hpp"

namespace vkdrift {

/// Loads each of the users' shaders once, so that cases which share one share its pipeline.
class ShaderFiles {
 public:
  using Contents = std::map<ShaderSource, Spirv>;
  using Paths = std::set<std::filesystem::path>;

  /// Throws ShaderError.
  std::shared_ptr<const Spirv> load(ShaderSource source) {
    // Nothing but its file makes it what it is, and validating takes time.
    if (source.file.extension() == ".spv") source = {.file = source.file};
    std::shared_ptr<const Spirv>& spirv = loaded_[source];
    if (!spirv) spirv = std::make_shared<const Spirv>(load_shader(source, &sought_[source]));
    return spirv;
  }

  /// Where a module that `load` gave and its includes were sought.
  [[nodiscard]] Paths files_behind(const Spirv* module) const {
    for (const auto& [source, files] : sought_) {
      if (module != nullptr && loaded_.at(source).get() == module) return files;
    }
    return {};
  }

  /// Likewise for all, and for those that failed to load.
  [[nodiscard]] Paths files() const {
    Paths all;
    for (const auto& entry : sought_) all.insert(entry.second.begin(), entry.second.end());
    return all;
  }

  /// For another process to `merge`, so that it runs what was checked here.
  [[nodiscard]] Contents contents() const {
    Contents all;
    for (const auto& [key, spirv] : loaded_) {
      if (spirv) all.emplace(key, *spirv);
    }
    return all;
  }

  void merge(const Contents& others) {
    for (const auto& [key, spirv] : others)
      loaded_.emplace(key, std::make_shared<const Spirv>(spirv));
  }

 private:
  std::map<ShaderSource, std::shared_ptr<const Spirv>> loaded_;
  std::map<ShaderSource, Paths> sought_;
};

}  // namespace vkdrift
