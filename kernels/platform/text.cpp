#include "kernels/platform/text.hpp"

#include <utf8.h>

#include "kernels/platform/files.hpp"

namespace vkdrift {

std::string as_utf8(std::string bytes) try {
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  if (!bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) return bytes;
  const std::size_t high = bytes.starts_with('\xff') ? 1 : 0;
  const auto byte = [&](std::size_t i) { return static_cast<std::uint8_t>(bytes.at(i)); };
  std::u16string units;
  for (std::size_t i = 2; i < bytes.size(); i += 2)
    units += static_cast<char16_t>(byte(i + high) << 8U | byte(i + 1 - high));
  return utf8::utf16to8(units);
} catch (const std::exception&) {
  throw FileError("it cannot be read as UTF-16; save it as UTF-8");
}

}  // namespace vkdrift
