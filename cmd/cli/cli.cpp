#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include "cmd/cli/interface.hpp"
#include "cmd/version.hpp"

namespace vkdrift {
namespace {

std::string examples_text(std::string_view command) {
  std::string text = "Examples:";
  for (const Example& example : examples_of(command)) {
    text += fmt::format("\n  {:<44} # {}",
                        fmt::format("vkdrift {} {}", example.command, example.arguments),
                        example.purpose);
  }
  return text;
}

CLI::Option* add_with_value(CLI::App& command, const Flag& flag) {
  CLI::Option* option = command.add_option(flag.name, CLI::callback_t(), flag.help);
  option->type_name(flag.value.type)->each([&flag](const std::string& text) {
    try {
      flag.value.set(text);
    } catch (const BadValue& error) {
      throw CLI::ValidationError(error.what());
    }
  });
  if (flag.splits_at_commas) option->delimiter(',');
  if (flag.value.most == 1) return option;
  // A flag takes one argument each time it is given, so that it cannot swallow a config that
  // follows.
  return option
      ->expected(flag.is_required && flag.value.most > 0 ? flag.value.most : 1, flag.value.most)
      ->allow_extra_args(flag.is_positional());
}

void add_command(CLI::App& app, const Command& command) {
  CLI::App& parser = *app.add_subcommand(command.name, command.summary);
  parser.footer(examples_text(command.name));
  for (const Flag& flag : command.flags) {
    const auto set = [&flag](std::int64_t count) { flag.value.set(count > 0 ? "true" : "false"); };
    CLI::Option* option = flag.value.type.empty()
                              ? parser.add_flag_function(flag.name, set, flag.help)
                              : add_with_value(parser, flag);
    option->group(flag.group)->required(flag.is_required);
    if (!flag.needs.empty()) option->needs(flag.needs);
  }
}

/// CLI11 would only say that it was not expected.
void check_names(const Interface& interface, const Words& arguments) {
  if (arguments.empty() || arguments[0].starts_with('-')) return;
  const auto command = std::ranges::find(interface, arguments[0], &Command::name);
  if (command == interface.end())
    throw UsageError(unknown_name("command", arguments[0], names_of(interface)));
  Flags flags = command->flags_by_name();
  std::erase_if(flags, std::mem_fn(&Flag::is_positional));
  for (const std::string& argument : arguments) {
    const std::string name = argument.substr(0, argument.find('='));
    if (name.starts_with("--") && name != "--" && std::ranges::count(flags, name, &Flag::name) == 0)
      throw UsageError(unknown_name("flag", name, names_of(flags)));
  }
}

/// CLI11 would take a word such as "[a,b]" apart.
Words without_rest(const Interface& interface, Words arguments) {
  const Command* command = arguments.empty() ? nullptr : find_named(interface, arguments[0]);
  const auto mark = std::ranges::find(arguments, "--");
  if (command == nullptr || mark == arguments.end()) return arguments;
  const auto flag = std::ranges::find_if(command->flags, &Flag::takes_rest);
  if (flag == command->flags.end()) return arguments;
  std::for_each(mark + 1, arguments.end(), flag->value.set);
  arguments.erase(mark, arguments.end());
  return arguments;
}

}  // namespace

ExitCode run_command_line(const Interface& interface, const Invocation& invocation) {
  CLI::App app("Accuracy drift and timings of kernel variants, on Vulkan and the CPU", "vkdrift");
  app.set_version_flag("--version", std::string("vkdrift ") + tool_version());
  app.require_subcommand(0, 1);
  app.footer(examples_text(""));
  for (const Command& command : interface) add_command(app, command);
  const Words arguments = without_rest(interface, invocation.arguments);
  try {
    app.parse(Words(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ExtrasError& error) {
    check_names(interface, arguments);
    throw UsageError(error.what());
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::ok : ExitCode::bad_usage;
  }
  for (const Command& command : interface) {
    if (app.got_subcommand(command.name)) return command.run();
  }
  throw UsageError("no command was given\n\n" + app.help());
}

}  // namespace vkdrift
