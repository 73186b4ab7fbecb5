#include "cmd/text/plain_text.hpp"

#include <utf8.h>
#include <algorithm>
#include <array>
#include <cctype>

namespace vkdrift {

namespace {

/// The bytes of the character that starts the text, or 0 if it is broken or not for display.
std::size_t printable_length(std::string_view text) {
  text = text.substr(0, 4);
  const auto* next = text.begin();
  if (utf8::find_invalid(next, text.end()) == next) return 0;
  const auto code = utf8::unchecked::next(next);
  const bool is_hidden = code < ' ' || (code >= 0x7f && code < 0xa0) || (code | 1U) == 0xffff;
  return is_hidden ? 0 : next - text.begin();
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
  constexpr std::string_view specials = "&<>\"'";
  constexpr std::array entities{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  std::string escaped;
  for (const char& c : plain_text(text)) {
    const std::size_t special = specials.find(c);
    escaped += special < entities.size() ? entities[special] : std::string_view(&c, 1);
  }
  return escaped;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("/._-+=,:@").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return word + "'";
}

std::string counted(std::size_t count, std::string_view noun, std::string_view plural) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : plural);
}

}  // namespace vkdrift
