#include "kernels/platform/files.hpp"

#include <fmt/core.h>

#include <fnmatch.h>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace vkdrift {

std::string read_whole_file(const std::filesystem::path& file, std::size_t limit) {
  const auto fail = [](int number) {
    throw FileError(fmt::format("it cannot be opened ({}); check the path",
                                std::generic_category().message(number)));
  };
  const auto check_size = [limit](std::uintmax_t size) {
    if (size > limit)
      throw FileError(fmt::format("it is above the limit of {} MiB; split it", limit >> 20U));
  };
  std::ifstream stream(file, std::ios::binary);
  if (!stream) fail(errno);
  std::string text;
  std::error_code has_no_size;
  if (const std::uintmax_t size = std::filesystem::file_size(file, has_no_size); !has_no_size) {
    check_size(size);
    text.reserve(size);
  }
  std::array<char, 65536> chunk;
  while (stream.read(chunk.data(), chunk.size()).gcount() > 0) {
    check_size(text.size() + stream.gcount());
    text.append(chunk.data(), stream.gcount());
  }
  if (stream.bad()) fail(errno);
  return text;
}

bool matches_glob(const std::string& glob, const std::string& text) {
  return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

}  // namespace vkdrift
