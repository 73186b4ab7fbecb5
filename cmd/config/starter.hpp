#pragma once

#include <string>
#include "kernels/ops/op.hpp"

namespace vkdrift {

/// A working config for an op, and the shader that it names as OP.comp.
struct Starter {
  std::string config;
  std::string shader;
};

Starter starter_for(const Op& op);

}  // namespace vkdrift
