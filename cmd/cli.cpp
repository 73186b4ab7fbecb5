#include "cmd/cli.hpp"

#include <CLI/CLI.hpp>
#include <charconv>
#include <string>
#include <vector>

#include "cmd/commands/devices.hpp"
#include "cmd/commands/init.hpp"
#include "cmd/commands/list.hpp"
#include "cmd/commands/run.hpp"
#include "cmd/commands/shader.hpp"
#include "cmd/commands/tune.hpp"
#include "cmd/version.hpp"

namespace vkdrift {
namespace {

/// Takes one argument each time it is given, so that it cannot swallow a config that follows.
CLI::Option* add_repeatable(CLI::App& command, const std::string& flag,
                            std::vector<std::string>& values, const std::string& help) {
  return command.add_option(flag, values, help)->allow_extra_args(false);
}

/// CLI11 alone would read 010 as octal, and clamp a number that is too large.
std::string as_plain_decimal(const std::string& text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw CLI::ValidationError("'" + text + "' is not a whole number that fits in 64 bits");
  }
  return std::to_string(number);
}

/// An unset shell variable must not pass for leaving the flag out.
std::string why_empty(const std::string& text) { return text.empty() ? "the value is empty" : ""; }

void add_selection_flags(CLI::App& command, Selection& selection) {
  const std::string group = "Choosing rows";
  const auto add_list = [&](const std::string& flag, std::vector<std::string>& values,
                            const std::string& help) {
    add_repeatable(command, flag, values, help)->delimiter(',')->type_name("LIST")->group(group);
  };
  add_list("--backend", selection.backends, "vulkan or cpu, in place of each case's list");
  add_list("--precision", selection.precisions, "f32, f16-storage or f16, likewise");
  add_list("--variant", selection.variants, "Variant names, likewise");
  add_repeatable(command, "--filter", selection.filters, "Only rows whose whole id matches")
      ->type_name("GLOB")
      ->group(group);
  command.add_option("--seed", selection.seed, "Added to each random tensor's own seed")
      ->transform(as_plain_decimal)
      ->type_name("N")
      ->group(group);
}

std::string why_no_duration(const std::string& text) {
  double seconds = 0;
  const bool is_number = std::from_chars(text.data(), text.data() + text.size(), seconds).ptr ==
                         text.data() + text.size();
  return is_number && seconds > 0 ? "" : "'" + text + "' is not a number of seconds above 0";
}

/// Those of every command that runs rows.
void add_running_flags(CLI::App& command, RunOptions& options) {
  add_selection_flags(command, options.selection);
  command.option_defaults()->group("Running");
  command.add_option("--device", options.device, "The Vulkan device (default: the best GPU)")
      ->type_name("INDEX|NAME");
  command.add_option("--repeat", options.repeat, "Check each row this often, for races")
      ->transform(as_plain_decimal)
      ->check(CLI::Range(1, 1000000).description(""))
      ->type_name("N");
  command.add_option("--timeout", options.timeout_seconds, "The limit for one row (default: 600)")
      ->check(why_no_duration)
      ->type_name("SECONDS");
  command.add_flag("--validation-layers", options.validation_layers,
                   "Make a message from the Khronos validation layer an error");
  command.add_option("--json", options.json_file, "Write the results")
      ->check(why_empty)
      ->type_name("FILE")
      ->group("Writing");
}

CLI::App& add_tune_command(CLI::App& app, TuneOptions& options) {
  CLI::App& tune =
      *app.add_subcommand("tune", "Search parameters for the fastest variant that passes");
  tune.add_option("config", options.rows.configs, "A config; its sweeps are the candidates")
      ->required()
      ->expected(1)
      ->allow_extra_args(false)
      ->type_name("FILE");
  add_running_flags(tune, options.rows);
  tune.add_option("--budget", options.budget_seconds, "The time for all cases (default: 30)")
      ->check(why_no_duration)
      ->type_name("SECONDS");
  tune.add_option("--output", options.output_file, "Write the winners as a config")
      ->check(why_empty)
      ->type_name("FILE")
      ->group("Writing");
  return tune;
}

CLI::App& add_init_command(CLI::App& app, InitOptions& options) {
  CLI::App& init = *app.add_subcommand("init", "Write a working config and shader to start from");
  init.add_option("op", options.op, "An op from `vkdrift list`")->required();
  init.add_option("folder,--output", options.folder,
                  "Where to write OP.json and OP.comp (default: here)")
      ->check(why_empty)
      ->type_name("FOLDER");
  return init;
}

CLI::App& add_run_command(CLI::App& app, RunOptions& options) {
  CLI::App& run = *app.add_subcommand("run", "Run every variant; report drift and timings");
  run.add_option("configs", options.configs, "Configs or folders of them (default: embedded suite)")
      ->type_name("PATH");
  add_running_flags(run, options);
  run.add_flag("--no-timing", options.no_timing, "Only check the results");
  add_repeatable(run, "--known-failures", options.known_failure_files,
                 "A JSON list of rows that must fail")
      ->type_name("FILE");

  run.option_defaults()->group("Writing");
  run.add_option("--save-outputs", options.outputs_folder, "Write each row's output as .npy")
      ->check(why_empty)
      ->type_name("FOLDER");
  return run;
}

CLI::App& add_shader_command(CLI::App& app, ShaderOptions& options) {
  CLI::App& shader = *app.add_subcommand(
      "shader", "A variant's shaders: interface, statistics and translated source");
  shader.add_option("op", options.op, "An op from `vkdrift list`")->required();
  shader.add_option("variant", options.variant, "One of its variants")->required();
  shader.add_option("--target", options.target, "glsl (the default), essl, msl, hlsl or spirv");
  shader.add_option("--precision", options.precision, "f32 (the default), f16-storage or f16");
  add_repeatable(shader, "--param", options.params, "Set one of the variant's parameters")
      ->delimiter(',')
      ->type_name("NAME=VALUE");
  CLI::Option* config = shader
                            .add_option("--config", options.config,
                                        "Take shapes and dtypes from its first case of the op")
                            ->check(why_empty)
                            ->type_name("PATH");
  shader.add_option("--case", options.case_name, "Or from this case")
      ->needs(config)
      ->type_name("NAME");
  shader.add_option("--pass", options.pass, "Only this pass, counted from 1")
      ->transform(as_plain_decimal)
      ->type_name("N");
  return shader;
}

}  // namespace

ExitCode run_command_line(int argc, const char* const* argv) {
  CLI::App app("Accuracy drift and timings of kernel variants, on Vulkan and the CPU", "vkdrift");
  app.set_version_flag("--version", std::string("vkdrift ") + tool_version());
  app.require_subcommand(0, 1);

  RunOptions run_options{.program = argc > 0 ? argv[0] : "vkdrift"};
  const CLI::App& run = add_run_command(app, run_options);

  std::vector<std::string> listed_ops;
  CLI::App& list = *app.add_subcommand("list", "Ops with their inputs, attributes and variants");
  list.add_option("ops", listed_ops, "Only these ops")->type_name("OP");

  const CLI::App& devices = *app.add_subcommand("devices", "Vulkan devices and what they offer");

  TuneOptions tune_options;
  const CLI::App& tune = add_tune_command(app, tune_options);
  InitOptions init_options;
  const CLI::App& init = add_init_command(app, init_options);
  ShaderOptions shader_options;
  const CLI::App& shader = add_shader_command(app, shader_options);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::ok : ExitCode::bad_usage;
  }
  if (run.parsed()) return run_command(run_options);
  if (tune.parsed()) return tune_command(tune_options);
  if (init.parsed()) return init_command(init_options);
  if (list.parsed()) return list_command(listed_ops);
  if (devices.parsed()) return devices_command();
  if (shader.parsed()) return shader_command(shader_options);
  throw UsageError("no command was given\n\n" + app.help());
}

}  // namespace vkdrift
