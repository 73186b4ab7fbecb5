#pragma once

#include <map>
#include <string_view>

namespace vkdrift {

/// The files of configs/default/ by name. The build embeds them.
const std::map<std::string_view, std::string_view>& embedded_suite();

/// The files of cmd/config/starters/, from which `init` makes its own.
const std::map<std::string_view, std::string_view>& embedded_starters();

}  // namespace vkdrift
