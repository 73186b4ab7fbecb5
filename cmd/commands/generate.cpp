#include <iostream>

#include "cmd/commands/commands.hpp"
#include "cmd/config/loader.hpp"

namespace vkdrift {
namespace {

/// A file for an editor, for man or for a shell.
struct Generator {
  std::string_view name;
  std::string (*text)(const Interface&);
};

constexpr auto generators =
    std::to_array<Generator>({{"schema", [](const Interface&) { return config_schema(); }},
                              {"man", man_page},
                              {"bash", bash_completion},
                              {"zsh", zsh_completion},
                              {"fish", fish_completion}});

}  // namespace

Command generate_command() {
  const auto what = std::make_shared<std::string>();
  const Flags flags{
      Flag{"what", text_value(*what), "schema, man, bash, zsh or fish", names_of(generators)}
          .required()};
  return {"generate", "Print the JSON Schema, the man page or a shell's completion", flags, [what] {
            std::cout << pick_named("kind of file", *what, generators).text(all_commands({}));
            return ExitCode::ok;
          }};
}

}  // namespace vkdrift
