#include "cmd/text/plain_text.hpp"

#include <bit>
#include <cstdint>

namespace vkdrift {

namespace {

/// The bytes of the character that starts the text, or 0 if it is broken or not for display.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<std::uint8_t>(text[0]);
  const std::size_t length = std::countl_one(lead);
  if (length == 0) return lead >= ' ' && lead != 0x7f ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  std::uint32_t code = lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if (std::countl_one(static_cast<std::uint8_t>(text[i])) != 1) return 0;
    code = code << 6U | (static_cast<std::uint8_t>(text[i]) & 0x3fU);
  }
  const std::uint32_t least = length == 2 ? 0xa0 : (length == 3 ? 0x800 : 0x10000);
  const bool is_character = code >= least && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) &&
                            (code | 1U) != 0xffff;
  return is_character ? length : 0;
}

}  // namespace

std::string plain_text(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    const bool is_space = text[0] == '\n' || text[0] == '\r' || text[0] == '\t';
    plain += length > 0 ? text.substr(0, length) : (is_space ? " " : "\uFFFD");
    text.remove_prefix(length > 0 ? length : 1);
  }
  return plain;
}

std::string plain_lines(std::string_view text) {
  std::string plain;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    plain += plain_text(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return plain + plain_text(text);
}

std::string markup_text(std::string_view text) {
  std::string escaped;
  for (const char c : plain_text(text)) {
    switch (c) {
      case '&':
        escaped += "&amp;";
        break;
      case '<':
        escaped += "&lt;";
        break;
      case '>':
        escaped += "&gt;";
        break;
      case '"':
        escaped += "&quot;";
        break;
      case '\'':
        escaped += "&#39;";
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

}  // namespace vkdrift
