#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include "cmd/engine/trial.hpp"
#include "cmd/results/row.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

/// A config with just this row, which needs no flags. Its paths hold from `target`.
nlohmann::ordered_json specimen_of(const Trial& trial, const Row& row,
                                   const std::filesystem::path& target, Backend& backend);

}  // namespace vkdrift
