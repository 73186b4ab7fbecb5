#pragma once

#include <cstddef>
#include <string>
#include "cmd/report/report.hpp"

namespace vkdrift {

/// GitHub takes 65536 characters in a comment, and the poster may add some.
constexpr std::size_t markdown_limit = 60000;

/// The verdict, then what needs attention, then folded away as many rows as fit the limit.
std::string render_markdown(const Report& report);

}  // namespace vkdrift
