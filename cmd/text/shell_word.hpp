#pragma once

#include <string>
#include <string_view>

namespace vkdrift {

/// Quoted where a POSIX shell would split or expand it.
std::string shell_word(std::string_view text);

}  // namespace vkdrift
