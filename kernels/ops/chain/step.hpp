#pragma once

#include <map>
#include <string>
#include <vector>
#include "kernels/ops/op.hpp"

namespace vkdrift {

/// One op of a chain.
struct Step {
  std::string name;
  const Op* op = nullptr;
  Problem problem;
  /// For each of the op's inputs, the name of an input of the chain or of an earlier step.
  std::map<std::string, std::string> sources;
  const Variant* variant = nullptr;
  Params params;
};

using Steps = std::vector<Step>;

}  // namespace vkdrift
