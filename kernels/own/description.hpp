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
  std::string tensor;  ///< an input, an output or a scratch buffer; empty for null
  std::optional<DType> dtype;
  bool has_blocks = false;  ///< of 2×2
  std::vector<Pack> packs;
  Expressions strides;
  std::optional<Expression> offset;
  std::optional<double> padding;
  std::optional<Expression> init;  ///< a number, or the name of an input
  std::string prior;               ///< an input
  Expressions window;              ///< its start and size in bytes
};

/// One for each descriptor of a binding.
using OwnBindings = std::vector<OwnBinding>;

struct OwnArgument {
  Expressions numbers;
  OwnBindings addresses;
  std::vector<std::uint64_t> bits;
};

struct OwnPass {
  std::string place;
  std::filesystem::path shader;
  std::filesystem::path preamble;
  std::vector<std::filesystem::path> include_folders;
  std::map<std::string, Expression> defines;
  std::map<std::string, Expression> spec_constants;
  std::map<std::string, OwnArgument> arguments;  ///< push constants and uniforms
  std::vector<OwnBindings> bindings;
  /// In place of those: by set and binding number.
  std::optional<std::map<std::array<std::uint32_t, 2>, OwnBindings>> placed_bindings;
  std::string entry_point;
  int vulkan_minor_version = -1;
  std::optional<Expression> subgroup_size;
  Expressions extents;  ///< of the dispatch; empty for one invocation per output element
  bool counts_invocations = false;
  Robustness robustness = Robustness::none;
  bool has_robust_images = false;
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
