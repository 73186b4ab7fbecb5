#pragma once

#include <string>
#include "cmd/config/case.hpp"

namespace vkdrift {

/// All that the config said of this case at this point of its sweep, but for its known failures. It
/// lets another process make the case without the file, and without parsing the other cases.
std::string excerpt_of(const Case& source);

/// `config` anchors relative paths. Leaves `config` and `suite` of the case to the caller.
Case parse_excerpt(std::string text, const std::filesystem::path& config, std::int64_t seed,
                   std::shared_ptr<ShaderFiles> shaders, ThreadPool& pool);

}  // namespace vkdrift
