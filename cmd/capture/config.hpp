#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace vkdrift::capture {

struct Extent {
  std::size_t cases = 0;
  std::size_t dispatches = 0;
  std::size_t bytes = 0;
  std::vector<std::string> omissions;

  [[nodiscard]] std::string words(const std::string& folder) const;
};

/// Whether the layer has written here, and no config has been made of that.
bool has_only_records(const std::filesystem::path& folder);

/// While the layer is at work: the cases and the bytes.
Extent extent_of(const std::filesystem::path& folder);

/// Turns the records into a config, and removes them. Without a case it leaves the folder empty.
Extent write_config(const std::filesystem::path& folder);

}  // namespace vkdrift::capture
