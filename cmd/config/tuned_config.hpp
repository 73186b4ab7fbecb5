#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>
#include "cmd/config/case.hpp"
#include "cmd/results/row.hpp"

namespace vkdrift {

/// Makes a config in which each case has just the winner of a tuning.
class TunedConfig {
 public:
  /// From the config of which `source` is a case. Paths are rewritten to hold from `target`.
  TunedConfig(const Case& source, const std::filesystem::path& target);

  [[nodiscard]] std::string text(const std::vector<Row>& winners) const;

 private:
  std::shared_ptr<const nlohmann::ordered_json> root_;
};

/// A config as text that people can edit.
std::string format_config(const nlohmann::ordered_json& config);

}  // namespace vkdrift
