#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace vkdrift {

/// A file's text without its byte-order mark, which may be that of UTF-16. Throws FileError.
std::string as_utf8(std::string bytes);

/// Nothing unless all of the text is one decimal number that fits. It stands in for
/// std::from_chars, which takes no floats on Android and macOS.
std::optional<double> decimal_in(std::string_view text);

}  // namespace vkdrift
