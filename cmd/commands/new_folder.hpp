#pragma once

#include <filesystem>

namespace vkdrift {

/// Absolute, and without a separator at its end.
std::filesystem::path resolved_folder(const std::filesystem::path& folder);

/// Throws UsageError unless it is empty or can be made.
void check_new_folder(const std::filesystem::path& folder);

}  // namespace vkdrift
