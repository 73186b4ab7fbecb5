#include "kernels/platform/text.hpp"

#include <utf8.h>

#include <cerrno>
#include <cmath>
#include <cstdlib>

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

std::optional<double> decimal_in(std::string_view text) {
  if (text.empty() || text[0] == '+' || text.find_first_of("xX \t\n\v\f\r") != std::string::npos)
    return std::nullopt;
  const std::string ended(text);
  char* end = nullptr;
  errno = 0;
  const double number = std::strtod(ended.c_str(), &end);
  const bool fits = errno != ERANGE || std::fpclassify(number) == FP_SUBNORMAL;
  return fits && end == ended.data() + ended.size() ? std::optional(number) : std::nullopt;
}

}  // namespace vkdrift
