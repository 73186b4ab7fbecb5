#pragma once

#include "cmd/config/case.hpp"
#include "cmd/config/node.hpp"
#include "cmd/config/user_files.hpp"
#include "kernels/own/description.hpp"

namespace vkdrift {

/// Whether an entry of `variants` brings shaders of its own.
bool is_own_variant(const Node& entry);

/// All of such an entry but its parameters. Paths are relative to `folder`.
OwnDescription parse_own_variant(const Node& entry, const Case& source, const UserFiles& files);

}  // namespace vkdrift
