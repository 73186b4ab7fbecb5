#pragma once

#include <map>
#include <string>
#include <string_view>
#include "cmd/report/report.hpp"

namespace vkdrift {

/// One page that loads nothing, and shows all but its filter without scripts.
std::string render_html(const Report& report);

/// The files of cmd/report/html/assets/ by name. The build embeds them.
const std::map<std::string_view, std::string_view>& page_assets();

}  // namespace vkdrift
