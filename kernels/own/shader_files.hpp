#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <tuple>
#include <vector>
#include "kernels/shader/compiler.hpp"

namespace vkdrift {

/// Loads each of the users' shaders once, so that cases which share one share its pipeline.
class ShaderFiles {
 public:
  /// Throws ShaderError.
  std::shared_ptr<const Spirv> load(const std::filesystem::path& file, const Defines& defines,
                                    const std::vector<std::filesystem::path>& include_folders) {
    std::shared_ptr<const Spirv>& spirv = loaded_[{file, defines, include_folders}];
    if (!spirv) spirv = std::make_shared<const Spirv>(load_shader(file, defines, include_folders));
    return spirv;
  }

 private:
  using Key = std::tuple<std::filesystem::path, Defines, std::vector<std::filesystem::path>>;
  std::map<Key, std::shared_ptr<const Spirv>> loaded_;
};

}  // namespace vkdrift
