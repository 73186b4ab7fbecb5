#pragma once

#include <string>

namespace vkdrift {

/// A file's text without its byte-order mark, which may be that of UTF-16. Throws FileError.
std::string as_utf8(std::string bytes);

}  // namespace vkdrift
