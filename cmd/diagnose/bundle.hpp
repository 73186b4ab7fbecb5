#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include "cmd/diagnose/workbench.hpp"

namespace vkdrift {

/// Contents by file name.
using Bundle = std::map<std::string, std::string>;

/// All that replays a Vulkan row without vkdrift. Its config's paths hold from `folder`. Throws
/// UsageError for a row with images.
Bundle make_bundle(const Trial& trial, const Row& row, const std::filesystem::path& folder,
                   Workbench& bench);

/// The files of cmd/diagnose/replayer/, which go into every bundle. The build embeds them.
const std::map<std::string_view, std::string_view>& replayer_files();

}  // namespace vkdrift
