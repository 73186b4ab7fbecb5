#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

namespace vkdrift {

/// The message says what is wrong and how to mend it, but not the path.
class FileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Refuses a file above `limit` bytes unread, and a pipe once it has given that many.
std::string read_whole_file(const std::filesystem::path& file, std::size_t limit);

/// Throws std::system_error if write_atomically could not create this file. Leaves nothing behind.
void check_writable(const std::filesystem::path& path);

/// Replaces a file with the joined `parts`, or throws std::system_error and leaves it as it was.
/// A pipe or a device is written to directly.
void write_atomically(const std::filesystem::path& path,
                      std::initializer_list<std::string_view> parts);

/// That of `ulimit -f`, in bytes.
std::size_t file_size_limit();

/// Shell wildcards over the whole text; `*` crosses slashes.
bool matches_glob(const std::string& glob, const std::string& text);

}  // namespace vkdrift
