#include "cmd/cli/generate.hpp"

#include <iostream>

#include "cmd/cli/completion.hpp"
#include "cmd/cli/man_page.hpp"
#include "cmd/config/schema.hpp"
#include "cmd/text/names.hpp"

namespace vkdrift {

ExitCode generate_command(const std::string& what, const Interface& interface) {
  const std::string_view kind = pick_named("kind of file", what, generated_kinds);
  if (kind == "schema") std::cout << config_schema();
  if (kind == "man") std::cout << man_page(interface);
  if (kind == "bash") std::cout << bash_completion(interface);
  if (kind == "zsh") std::cout << zsh_completion(interface);
  if (kind == "fish") std::cout << fish_completion(interface);
  return ExitCode::ok;
}

}  // namespace vkdrift
