#pragma once

#include <map>
#include <string_view>

namespace vkdrift {

/// The files of shaders/ by their path below it. The build embeds them.
const std::map<std::string_view, std::string_view>& shader_sources();

}  // namespace vkdrift
