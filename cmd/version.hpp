#pragma once

namespace vkdrift {

// The build generates both.
const char* tool_version();
const char* tool_commit();

}  // namespace vkdrift
