#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>
#include "kernels/plan/plan.hpp"
#include "kernels/tensor/precision.hpp"

namespace vkdrift {

// A user's variant as a config gives it. Each `place` is a JSON path, for messages.

struct Expression {
  std::string text;
  std::string place;
};

using Expressions = std::vector<Expression>;

struct OwnBinding {
  std::string place;
  std::string tensor;  ///< an input, an output or a scratch buffer; empty for a gap
  std::optional<DType> dtype;
  Layout layout;
  std::optional<Expression> init;  ///< a number, or the name of an input
};

struct OwnPass {
  std::string place;
  std::filesystem::path shader;
  std::vector<std::filesystem::path> include_folders;
  std::map<std::string, Expression> defines;
  std::map<std::string, Expression> spec_constants;
  std::map<std::string, Expressions> arguments;  ///< push constants and uniforms
  std::vector<OwnBinding> bindings;
  Expressions extents;  ///< of the dispatch; empty for one invocation per output element
  bool counts_invocations = false;
};

struct OwnScratch {
  std::string place;
  std::optional<DType> dtype;  ///< by default the output's, as stored
  Expressions shape;
};

struct OwnDescription {
  std::string name;
  std::string place;
  std::vector<Precision> precisions;  ///< empty for all
  Params sweep;                       ///< the case's point, for expressions
  std::set<std::string> may_widen;    ///< tensors that are bound as f32 where a shader says float
  std::map<std::string, OwnScratch> scratch;
  std::vector<OwnPass> passes;
};

}  // namespace vkdrift
