#include "kernels/tensor/whole_file.hpp"

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

namespace vkdrift {

std::string read_whole_file(const std::filesystem::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) throw std::system_error(errno, std::generic_category());
  if (std::filesystem::is_directory(file)) throw std::system_error(EISDIR, std::generic_category());
  std::ostringstream text;
  text << stream.rdbuf();
  return std::move(text).str();
}

}  // namespace vkdrift
