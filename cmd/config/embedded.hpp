#pragma once

#include <map>
#include <string>
#include <string_view>
#include "kernels/ops/op.hpp"

namespace vkdrift {

/// The files of configs/default/ by name. The build embeds them.
const std::map<std::string_view, std::string_view>& embedded_suite();

/// The files of cmd/config/starters/, from which `init` makes its own.
const std::map<std::string_view, std::string_view>& embedded_starters();

/// A working config for an op, and the shader that it names as OP.comp.
struct Starter {
  std::string config;
  std::string shader;
};

Starter starter_for(const Op& op);

}  // namespace vkdrift
