#pragma once

#include <string>

namespace vkdrift {

/// configs/schema/config.schema.json, with the catalog's ops, attributes and variants filled in.
std::string config_schema();

}  // namespace vkdrift
