#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cmd/cli/interface.hpp"

namespace vkdrift {
namespace {

/// Without what zsh and fish would take for syntax.
std::string description(std::string text) {
  text = text.substr(0, text.find(" (default"));
  std::erase_if(text,
                [](char c) { return std::string_view("'`[]:").find(c) != std::string::npos; });
  return text;
}

std::string words_of(const Flag& flag) { return fmt::format("{}", fmt::join(flag.choices, " ")); }

std::string bash_cases(const Command& command) {
  std::string cases;
  std::string flags = "--help";
  std::string arguments;
  for (const Flag& flag : command.flags_by_name()) {
    if (flag.is_positional()) {
      if (!flag.choices.empty()) arguments += words_of(flag) + " ";
      continue;
    }
    flags += " " + flag.name;
    if (flag.value.type.empty()) continue;
    cases += fmt::format("    {}/{}/*) words='{}' ;;\n", command.name, flag.name, words_of(flag));
  }
  return fmt::format("{0}    {1}/*/-) words='{2}' ;;\n    {1}/*) words='{3}' ;;\n", cases,
                     command.name, flags, arguments);
}

std::string zsh_argument(const Flag& flag) {
  std::string action = flag.takes_path() ? "_files" : " ";
  if (!flag.choices.empty()) action = "(" + words_of(flag) + ")";
  if (!flag.choices.empty() && flag.takes_path())
    action = "{_files; compadd " + words_of(flag) + "}";
  if (flag.is_positional())
    return fmt::format("'{}:{}:{}'", flag.value.most != 1 ? "*" : "", flag.name, action);
  return fmt::format("'*{}[{}]{}'", flag.name, description(flag.help),
                     flag.value.type.empty() ? "" : fmt::format(":{}:{}", flag.value.type, action));
}

}  // namespace

std::string bash_completion(const Interface& interface) {
  std::string cases;
  for (const Command& command : interface) cases += bash_cases(command);
  return fmt::format(R"(# Where no word fits, bash offers files.
_vkdrift() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} command=${{COMP_WORDS[1]}} words=
  [[ $COMP_CWORD -gt 1 ]] || command=
  case $command/${{COMP_WORDS[COMP_CWORD - 1]##*/}}/${{word:0:1}} in
    /*) words='{} --help --version' ;;
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _vkdrift vkdrift
)",
                     fmt::join(names_of(interface), " "), cases);
}

std::string zsh_completion(const Interface& interface) {
  std::string commands;
  std::string cases;
  for (const Command& command : interface) {
    commands += fmt::format("\n    '{}:{}'", command.name, description(command.summary));
    cases += fmt::format("  {}) _arguments --help", command.name);
    for (const Flag& flag : command.flags_by_name()) cases += " \\\n    " + zsh_argument(flag);
    cases += " ;;\n";
  }
  return fmt::format(R"(#compdef vkdrift
if (( CURRENT == 2 )); then
  local -a commands=({})
  _describe command commands
  return
fi
shift words
(( CURRENT-- ))
case $words[1] in
{}esac
)",
                     commands, cases);
}

std::string fish_completion(const Interface& interface) {
  std::string text;
  for (const Command& command : interface) {
    text += fmt::format("complete -c vkdrift -n __fish_use_subcommand -f -a {} -d '{}'\n",
                        command.name, description(command.summary));
    for (const Flag& flag : command.flags_by_name()) {
      if (flag.is_positional() && flag.choices.empty()) continue;
      text += fmt::format("complete -c vkdrift -n '__fish_seen_subcommand_from {}'", command.name);
      if (!flag.is_positional())
        text += fmt::format(" -l {}{}", flag.name.substr(2), flag.value.type.empty() ? "" : " -r");
      if (!flag.value.type.empty() && !flag.takes_path()) text += " -f";
      if (!flag.choices.empty()) text += fmt::format(" -a '{}'", words_of(flag));
      text += fmt::format(" -d '{}'\n", description(flag.help));
    }
  }
  return text;
}

}  // namespace vkdrift
