#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cmd/config/tensor_source.hpp"
#include "cmd/judge/tolerance.hpp"
#include "cmd/judge/verdict.hpp"
#include "kernels/ops/op.hpp"

namespace vkdrift {

/// A variant with one point of a sweep. It holds only the parameters that the config set.
struct VariantChoice {
  const Variant* variant = nullptr;
  Params params;
};

/// A checked case, with the config's defaults applied. Its tensors are made only when it runs.
struct Case {
  std::string config;  ///< the path as it was given; empty for the embedded suite
  std::string suite;
  std::string name;
  const Op* op = nullptr;
  Problem problem;
  std::map<std::string, TensorSource, std::less<>> inputs;
  std::optional<TensorSource> expected;
  std::vector<VariantChoice> variants;
  std::vector<BackendKind> backends;
  std::vector<Precision> precisions;
  std::map<std::string, Tolerance, std::less<>> tolerances;  ///< by precision name
  std::vector<KnownFailure> known_failures;
};

}  // namespace vkdrift
