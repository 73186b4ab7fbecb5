#pragma once

#include <string>
#include <string_view>

namespace vkdrift {

/// One line of valid UTF-8. Line breaks and tabs become spaces, and other control codes and broken
/// bytes the replacement character.
std::string plain_text(std::string_view text);

/// Likewise, but it keeps its lines.
std::string plain_lines(std::string_view text);

/// As plain_text, and safe as XML or HTML, within quotes too.
std::string markup_text(std::string_view text);

/// Quoted where a POSIX shell would split or expand it.
std::string shell_word(std::string_view text);

/// "1 row", "2 passes"
std::string counted(std::size_t count, std::string_view noun, std::string_view plural = "s");

}  // namespace vkdrift
