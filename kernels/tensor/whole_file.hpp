#pragma once

#include <filesystem>
#include <string>

namespace vkdrift {

/// Throws std::system_error, whose code says why.
std::string read_whole_file(const std::filesystem::path& file);

}  // namespace vkdrift
