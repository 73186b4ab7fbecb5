#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace vkdrift::test {

std::string read_file(const std::filesystem::path& path);

/// A new folder that is removed with all that is in it.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Creates any folders in `name`. Returns the whole path.
  std::filesystem::path write(const std::string& name, std::string_view content);

 private:
  std::filesystem::path path_;
};

}  // namespace vkdrift::test
