#include "cmd/cli/cli.hpp"

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "cmd/cli/generate.hpp"
#include "cmd/cli/interface.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/commands/devices.hpp"
#include "cmd/commands/diagnose.hpp"
#include "cmd/commands/init.hpp"
#include "cmd/commands/list.hpp"
#include "cmd/commands/probe.hpp"
#include "cmd/commands/run.hpp"
#include "cmd/commands/shader.hpp"
#include "cmd/commands/stored.hpp"
#include "cmd/commands/tune.hpp"
#include "cmd/text/names.hpp"
#include "cmd/version.hpp"

namespace vkdrift {
namespace {

/// Takes one argument each time it is given, so that it cannot swallow a config that follows.
CLI::Option* add_repeatable(CLI::App& command, const std::string& flag,
                            std::vector<std::string>& values, const std::string& help) {
  return command.add_option(flag, values, help)->allow_extra_args(false);
}

template <typename Value>
Value or_refuse(const std::optional<Value>& value, const std::string& flag, const std::string& text,
                const std::string& wanted) {
  if (!value) throw CLI::ValidationError(flag + "'" + text + "' is not " + wanted);
  return *value;
}

std::string as_plain_decimal(const std::string& text) {
  return std::to_string(
      or_refuse(whole_number_in(text), "", text, "a whole number that fits in 64 bits"));
}

/// An unset shell variable must not pass for leaving the flag out.
std::string why_empty(const std::string& text) { return text.empty() ? "the value is empty" : ""; }

void add_emulation_flags(CLI::App& command, Selection& selection) {
  std::string names;
  for (const NamedBehaviour& behaviour : all_behaviours) names.append(behaviour.name).append(", ");
  add_repeatable(command, "--emulate", selection.emulate, "Imitate: " + names + "or none")
      ->delimiter(',')
      ->type_name("LIST")
      ->group("Choosing rows");
  command
      .add_option_function<std::string>(
          "--profile", [&](const std::string& file) { select_profile(file, selection); },
          "Imitate the device that `probe --json` described")
      ->type_name("FILE")
      ->group("Choosing rows");
}

void add_selection_flags(CLI::App& command, Selection& selection) {
  const std::string group = "Choosing rows";
  add_emulation_flags(command, selection);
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
  return number_in(text) > 0 ? "" : "'" + text + "' is not a number of seconds above 0";
}

void add_percentage(CLI::App& command, const std::string& flag,
                    const std::function<void(double)>& set, const std::string& help) {
  const auto parse = [=](const std::string& text) {
    set(or_refuse(share_in(text), flag + ": ", text, "a percentage of 0 or more"));
  };
  command.add_option_function<std::string>(flag, parse, help)->type_name("PERCENT");
}

Shard parse_shard(const std::string& text) {
  return or_refuse(shard_in(text), "--shard: ", text,
                   "I/N, with I from 1 to N and N up to " + std::to_string(most_shards));
}

CLI::Option* add_file(CLI::App& command, const std::string& flag, std::string& file,
                      const std::string& help) {
  return command.add_option(flag, file, help)->check(why_empty)->type_name("FILE");
}

void add_report_flags(CLI::App& command, ReportFiles& files) {
  command.option_defaults()->group("Writing");
  add_file(command, "--json", files.json, "Write the results");
  add_file(command, "--junit", files.junit, "Write JUnit XML");
  add_file(command, "--markdown", files.markdown,
           "Write Markdown that fits a pull request comment");
  add_file(command, "--html", files.html, "Write one page with plots");
  add_file(command, "--benchmark-json", files.benchmark_json, "Write Google Benchmark's JSON");
}

void add_gate_flags(CLI::App& command, GateRules& rules) {
  command.option_defaults()->group("Gating");
  add_percentage(
      command, "--time-threshold", [&](double share) { rules.time_threshold = share; },
      "The least slowdown that counts (default: 2 on a GPU, 10 on a processor)");
  add_percentage(
      command, "--drift-threshold", [&](double share) { rules.drift_threshold = share; },
      "The least growth of drift that counts (default: 10)");
  command
      .add_option("--alpha", rules.alpha,
                  "The chance of a false alarm, over all rows (default: 0.01)")
      ->check([](const std::string& text) {
        const double alpha = number_in(text).value_or(0);
        return alpha > 0 && alpha < 0.5 ? "" : "'" + text + "' is not above 0 and below 0.5";
      })
      ->type_name("P");
  command.add_flag("--allow-missing", rules.allow_missing,
                   "Do not fail for missing or newly skipped rows");
}

CLI::App& add_stored_command(CLI::App& app, const std::string& name, const std::string& summary,
                             const std::string& files_help, StoredOptions& options) {
  CLI::App& command = *app.add_subcommand(name, summary);
  CLI::Option* files =
      command.add_option("results", options.files, files_help)->required()->type_name("FILE");
  add_repeatable(command, "--filter", options.filters, "Only rows whose whole id matches")
      ->type_name("GLOB");
  if (name == "merge")
    command.add_flag("--allow-missing", options.gate.allow_missing,
                     "Merge although shards are missing");
  if (name == "compare") {
    files->expected(2);
    add_gate_flags(command, options.gate);
  }
  add_report_flags(command, options.reports);
  return command;
}

void add_device_flag(CLI::App& command, std::string& device) {
  command.add_option("--device", device, "The Vulkan device (default: the best GPU)")
      ->type_name("INDEX|NAME");
}

void add_shard_flag(CLI::App& command, RunOptions& options) {
  command
      .add_option_function<std::string>(
          "--shard", [&](const std::string& text) { options.shard = parse_shard(text); },
          "Only part I of N equal parts")
      ->type_name("I/N")
      ->group("Choosing rows");
}

/// Those of every command that runs rows.
void add_row_flags(CLI::App& command, RunOptions& options) {
  add_selection_flags(command, options.selection);
  command.option_defaults()->group("Running");
  add_device_flag(command, options.device);
  command.add_option("--repeat", options.repeat, "Check each row this often, for races")
      ->transform(as_plain_decimal)
      ->check(CLI::Range(1, 1000000).description(""))
      ->type_name("N");
  command.add_option("--timeout", options.timeout_seconds, "The limit for one row (default: 600)")
      ->check(why_no_duration)
      ->type_name("SECONDS");
}

void add_one_config(CLI::App& command, RunOptions& options, const std::string& help) {
  command.add_option("config", options.configs, help)
      ->required()
      ->expected(1)
      ->allow_extra_args(false)
      ->type_name("FILE");
}

CLI::App& add_diagnose_command(CLI::App& app, const std::string& name, const std::string& summary,
                               DiagnoseOptions& options) {
  CLI::App& command = *app.add_subcommand(name, summary);
  add_one_config(command, options.rows, "A config");
  add_row_flags(command, options.rows);
  add_shard_flag(command, options.rows);
  command.add_flag("--no-timing", options.rows.no_timing, "As for `run`; nothing is timed here");
  if (name == "shrink") {
    command.add_option("--budget", options.budget_seconds, "The time for it (default: 60)")
        ->check(why_no_duration)
        ->type_name("SECONDS");
    add_file(command, "--output", options.output, "Where to write the config")->required();
  }
  if (name == "repro")
    add_file(command, "--output", options.output, "A new or empty folder")
        ->required()
        ->type_name("FOLDER");
  return command;
}

CLI::App& add_probe_command(CLI::App& app, ProbeOptions& options) {
  CLI::App& probe = *app.add_subcommand("probe", "Measure how a device really does arithmetic");
  probe
      .add_option("profiles,--compare", options.profiles,
                  "In place of that, show one profile or compare two")
      ->expected(1, 2)
      ->type_name("FILE");
  add_device_flag(probe, options.device);
  probe.add_option("--timeout", options.timeout_seconds, "The limit for probing (default: 600)")
      ->check(why_no_duration)
      ->type_name("SECONDS");
  add_emulation_flags(probe, options.selection);
  add_file(probe, "--json", options.json_file, "Write the profile");
  return probe;
}

/// Those of the commands that run rows in a worker.
void add_running_flags(CLI::App& command, RunOptions& options) {
  add_row_flags(command, options);
  command.add_flag("--validation-layers", options.validation_layers,
                   "Make a message from the Khronos validation layer an error");
}

CLI::App& add_tune_command(CLI::App& app, TuneOptions& options) {
  CLI::App& tune =
      *app.add_subcommand("tune", "Search parameters for the fastest variant that passes");
  add_one_config(tune, options.rows, "A config; its sweeps are the candidates");
  add_running_flags(tune, options.rows);
  tune.add_option("--budget", options.budget_seconds, "The time for all cases (default: 30)")
      ->check(why_no_duration)
      ->type_name("SECONDS");
  tune.option_defaults()->group("Writing");
  add_file(tune, "--json", options.rows.reports.json, "Write the finalists' results");
  add_file(tune, "--output", options.output_file, "Write the winners as a config");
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

  add_shard_flag(run, options);

  run.option_defaults()->group("Timing");
  run.add_option("--time-budget", options.sampling.budget_seconds,
                 "For sampling one row (default: 0.15)")
      ->check(why_no_duration)
      ->type_name("SECONDS");
  add_percentage(
      run, "--time-interval", [&](double share) { options.sampling.target = share; },
      "Stop once the interval is this tight (default: 0.5 on a GPU, 3 on a processor)");
  run.add_flag("--cold-cache", options.cache.cold, "Evict the caches before each sample");
  run.add_option_function<std::size_t>(
         "--cache-size", [&](std::size_t mebibytes) { options.cache.size = mebibytes << 20U; },
         "The last-level cache (default: the processor's, or 64 for a card)")
      ->transform(as_plain_decimal)
      ->check(CLI::Range(1, 2048).description(""))
      ->type_name("MIB");

  run.option_defaults()->group("Gating");
  add_file(run, "--baseline", options.baseline_file, "Fail on a regression against these results");
  add_gate_flags(run, options.gate);
  run.add_option("--retries", options.retries, "How often suspects are measured again (default: 3)")
      ->transform(as_plain_decimal)
      ->check(CLI::Range(0, 100).description(""))
      ->type_name("N");
  for (const char* flag :
       {"--time-threshold", "--drift-threshold", "--alpha", "--allow-missing", "--retries"})
    run.get_option(flag)->needs("--baseline");

  add_report_flags(run, options.reports);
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

Interface interface_of(const CLI::App& app) {
  Interface interface;
  for (const CLI::App* command : app.get_subcommands({})) {
    CommandHelp& help =
        interface.emplace_back(CommandHelp{command->get_name(), command->get_description()});
    for (const CLI::Option* option : command->get_options()) {
      if (option == command->get_help_ptr()) continue;
      const std::string type = option->get_type_size() == 0 ? "" : option->get_type_name();
      const FlagHelp flag{.value = type.substr(0, type.find(':')),
                          .help = option->get_description(),
                          .is_required = option->get_required(),
                          .takes_many = option->get_expected_max() > 1};
      if (option->get_positional()) help.flags.emplace_back(flag).name = option->get_name(true);
      for (const std::string& name : option->get_lnames())
        help.flags.emplace_back(flag).name = "--" + name;
    }
  }
  return interface;
}

/// CLI11 would only say that it was not expected.
void check_names(const Interface& interface, const std::vector<std::string>& arguments) {
  if (arguments.empty() || arguments[0].starts_with('-')) return;
  const CommandHelp* command = find_named(interface, arguments[0]);
  if (command == nullptr)
    throw UsageError(unknown_name("command", arguments[0], names_of(interface)));
  Names flags = names_of(command->flags);
  std::erase_if(flags, [](std::string_view name) { return !name.starts_with('-'); });
  for (const std::string& argument : arguments) {
    const std::string name = argument.substr(0, argument.find('='));
    if (name.starts_with("--") && name != "--" && std::ranges::count(flags, name) == 0)
      throw UsageError(unknown_name("flag", name, flags));
  }
}

}  // namespace

ExitCode run_command_line(int argc, const char* const* argv) {
  CLI::App app("Accuracy drift and timings of kernel variants, on Vulkan and the CPU", "vkdrift");
  app.set_version_flag("--version", std::string("vkdrift ") + tool_version());
  app.require_subcommand(0, 1);

  // The archive's launcher is a script, which cannot set argv[0].
  const char* program = std::getenv("VKDRIFT_COMMAND");
  if (program == nullptr) program = argc > 0 ? argv[0] : "vkdrift";
  RunOptions run_options{.program = program, .arguments = {argv + std::min(argc, 1), argv + argc}};
  const CLI::App& run = add_run_command(app, run_options);

  StoredOptions stored{.program = run_options.program};
  const CLI::App& compare =
      add_stored_command(app, "compare", "Fail on a regression between two results",
                         "The old results, and the new", stored);
  const CLI::App& report = add_stored_command(app, "report", "Render stored results",
                                              "One run, or several with the oldest first", stored);
  const CLI::App& merge = add_stored_command(app, "merge", "Join the results of shards or devices",
                                             "What each part wrote with --json", stored);

  ProbeOptions probe_options;
  const CLI::App& probe = add_probe_command(app, probe_options);
  DiagnoseOptions diagnose;
  const CLI::App& explain =
      add_diagnose_command(app, "explain", "Show where drift enters, pass by pass", diagnose);
  const CLI::App& shrink =
      add_diagnose_command(app, "shrink", "Find the smallest case that still fails", diagnose);
  const CLI::App& repro = add_diagnose_command(
      app, "repro", "Write a folder that replays a row without vkdrift", diagnose);

  std::vector<std::string> listed_ops;
  CLI::App& list = *app.add_subcommand("list", "Ops with their inputs, attributes and variants");
  list.add_option("ops", listed_ops, "Only these ops")->type_name("OP");

  const CLI::App& devices = *app.add_subcommand("devices", "Vulkan devices and what they offer");

  InitOptions init_options;
  const CLI::App& init = add_init_command(app, init_options);
  TuneOptions tune_options{
      .rows = {.program = run_options.program, .arguments = run_options.arguments}};
  const CLI::App& tune = add_tune_command(app, tune_options);
  ShaderOptions shader_options;
  const CLI::App& shader = add_shader_command(app, shader_options);

  std::string generated;
  CLI::App& generate = *app.add_subcommand(
      "generate", "Print the JSON Schema, the man page or a shell's completion");
  generate.add_option("what", generated, "schema, man, bash, zsh or fish")->required();

  app.footer(examples_text(""));
  for (CLI::App* command : app.get_subcommands({}))
    command->footer(examples_text(command->get_name()));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ExtrasError& error) {
    check_names(interface_of(app), run_options.arguments);
    throw UsageError(error.what());
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::ok : ExitCode::bad_usage;
  }
  if (run.parsed()) return run_command(run_options);
  if (compare.parsed()) return compare_command(stored);
  if (report.parsed()) return report_command(stored);
  if (merge.parsed()) return merge_command(stored);
  if (probe.parsed()) return probe_command(probe_options);
  if (explain.parsed()) return explain_command(diagnose);
  if (shrink.parsed()) return shrink_command(diagnose);
  if (repro.parsed()) return repro_command(diagnose);
  if (tune.parsed()) return tune_command(tune_options);
  if (init.parsed()) return init_command(init_options);
  if (list.parsed()) return list_command(listed_ops);
  if (devices.parsed()) return devices_command();
  if (shader.parsed()) return shader_command(shader_options);
  if (generate.parsed()) return generate_command(generated, interface_of(app));
  throw UsageError("no command was given\n\n" + app.help());
}

}  // namespace vkdrift
