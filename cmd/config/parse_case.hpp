#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "cmd/config/case.hpp"
#include "cmd/config/footprint.hpp"
#include "cmd/config/node.hpp"
#include "cmd/config/user_files.hpp"

namespace vkdrift {

/// What a case takes from the config around it and from the run.
struct CaseContext {
  UserFiles& files;
  Footprint& footprint;
  std::optional<Node> defaults;
  /// For making the inputs whose values have to be checked.
  std::int64_t seed;
  ThreadPool& pool;
  std::shared_ptr<ShaderFiles> shader_files;
  /// All that a default list of known failures may name.
  Names variant_names;
};

/// Checks `defaults`. What depends on the op is checked with each case that uses it.
void check_defaults(const Node& node, const Names& variant_names);

/// One for each point of the case's sweep. Leaves `config` and `suite` to the caller.
std::vector<Case> parse_case(const Node& node, const CaseContext& context);

}  // namespace vkdrift
