#pragma once

#include <array>
#include <string>
#include <string_view>

#include "cmd/cli/interface.hpp"
#include "cmd/outcome.hpp"

namespace vkdrift {

inline constexpr std::array<std::string_view, 5> generated_kinds{"schema", "man", "bash", "zsh",
                                                                 "fish"};

/// Prints a file for an editor, for man or for a shell.
ExitCode generate_command(const std::string& what, const Interface& interface);

}  // namespace vkdrift
