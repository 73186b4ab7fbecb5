#pragma once

#include <string>

namespace vkdrift {

/// The JSON Schema of configs, from the declared keys and the catalog.
std::string config_schema();

}  // namespace vkdrift
