#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include "cmd/diagnose/harness.hpp"

namespace vkdrift {

/// A config with just this row, which needs no flags. Its paths hold from `target`.
nlohmann::ordered_json config_of_row(const Trial& trial, const Row& row,
                                     const std::filesystem::path& target, Harness& harness);

/// Of a config that is in no file. Throws UsageError.
std::vector<Case> load_cases_in(const nlohmann::ordered_json& config,
                                const std::filesystem::path& target, std::int64_t seed,
                                ThreadPool& pool);

}  // namespace vkdrift
