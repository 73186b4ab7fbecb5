#pragma once

#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace vkdrift {

/// The message says what is wrong and how to mend it, but not the path.
class FileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Refuses a file above `limit` bytes unread, and a pipe once it has given that many.
std::string read_whole_file(const std::filesystem::path& file, std::size_t limit);

}  // namespace vkdrift
