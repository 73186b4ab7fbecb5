#pragma once

#include <string>

#include "cmd/cli/interface.hpp"

namespace vkdrift {

std::string bash_completion(const Interface& interface);
std::string zsh_completion(const Interface& interface);
std::string fish_completion(const Interface& interface);

}  // namespace vkdrift
