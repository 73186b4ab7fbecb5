#pragma once

#include <filesystem>
#include <string>

#include "kernels/plan/dispatch.hpp"

namespace vkdrift {

/// The text of a config at `config` that holds a shader to its exact values, with the call guessed
/// from its reflection. It is known to load. Throws UsageError with the cause if there is none.
std::string reflected_config(const std::filesystem::path& shader, const Defines& defines,
                             const std::filesystem::path& config);

}  // namespace vkdrift
