#pragma once

#include <filesystem>
#include <initializer_list>
#include <string_view>

namespace vkdrift {

/// Throws std::system_error if write_atomically could not create this file. Leaves nothing behind.
void check_writable(const std::filesystem::path& path);

/// Replaces a file with the joined `parts`, or throws std::system_error and leaves it as it was.
/// A pipe or a device is written to directly.
void write_atomically(const std::filesystem::path& path,
                      std::initializer_list<std::string_view> parts);

}  // namespace vkdrift
