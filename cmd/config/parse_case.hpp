#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "cmd/config/case.hpp"
#include "cmd/config/node.hpp"

namespace vkdrift {

/// What a case takes from the config around it and from the run.
struct CaseContext {
  std::filesystem::path folder;
  std::optional<Node> defaults;
  /// For making the inputs whose values have to be checked.
  std::int64_t seed;
  ThreadPool& pool;
};

/// A suite's or a case's name.
std::string parse_name(const Node& node);

/// Checks `defaults`. What depends on the op is checked with each case that uses it.
void check_defaults(const Node& node);

/// Leaves `config` and `suite` to the caller.
Case parse_case(const Node& node, const CaseContext& context);

}  // namespace vkdrift
