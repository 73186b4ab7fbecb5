#include <fmt/core.h>

#include <iostream>

#include "cmd/capture/config.hpp"
#include "cmd/capture/settings.hpp"
#include "cmd/commands/commands.hpp"
#include "cmd/commands/new_folder.hpp"
#include "cmd/text/plain_text.hpp"
#include "kernels/platform/folder_lock.hpp"
#include "kernels/platform/process.hpp"
#include "kernels/platform/program.hpp"
#include "kernels/platform/signals.hpp"

namespace vkdrift {
namespace {

namespace fs = std::filesystem;

struct CaptureOptions {
  capture::Settings settings;
  Words command;
};

void tell(const std::string& message) { std::cerr << "vkdrift: " << plain_text(message) << '\n'; }

/// Beside the tool in a build, and one or two folders up in an installation and in the archive.
fs::path layer_folder() {
  const fs::path own = executable_path().parent_path();
  for (const char* up : {".", "..", "../.."}) {
    const fs::path folder = own / up / "share/vulkan/explicit_layer.d";
    if (fs::exists(folder / "VkLayer_vkdrift_capture.json")) return fs::canonical(folder);
  }
  throw std::runtime_error("the capture layer is not installed with " + executable_path().string() +
                           "; use make install, the package or the whole archive");
}

std::map<std::string, std::string> variables_for(const capture::Settings& settings) {
  std::map<std::string, std::string> variables{
      {capture::output_variable, fs::absolute(settings.output)},
      {capture::filter_variable, settings.filter},
      {capture::limit_variable, std::to_string(settings.limit)},
      {capture::max_size_variable, std::to_string(settings.max_mebibytes)},
      {capture::repeats_variable, std::to_string(settings.repeats)}};
  const auto prepend = [&](const char* name, const std::string& first) {
    variables[name] = first + (environment(name).empty() ? "" : ":") + environment(name);
  };
  prepend("VK_INSTANCE_LAYERS", capture::layer_name);
  // The loader heeds the second only without the first.
  prepend(environment("VK_LAYER_PATH").empty() ? "VK_ADD_LAYER_PATH" : "VK_LAYER_PATH",
          layer_folder());
  if (!environment("VKDRIFT_COMMAND").empty())
    variables.insert({{"LD_LIBRARY_PATH", environment("VKDRIFT_OUTER_LIBRARY_PATH")},
                      {"VKDRIFT_OUTER_LIBRARY_PATH", ""},
                      {"VKDRIFT_COMMAND", ""}});
  return variables;
}

void tell_of_no_vulkan(const std::string& program) {
  tell(program + " never used Vulkan through the loader, so nothing was captured");
  if (!(environment("VK_DRIVER_FILES") + environment("VK_ICD_FILENAMES")).empty())
    tell(
        "some engines, such as ncnn, pass by every layer while VK_DRIVER_FILES or VK_ICD_FILENAMES "
        "is set");
}

ExitCode capture_program(const CaptureOptions& options) {
  const capture::Settings& settings = options.settings;
  if (options.command.empty()) throw UsageError("no program is named; end with -- and its command");
  check_new_folder(settings.output);
  const auto variables = variables_for(settings);
  std::size_t shown = 0;
  const auto show_progress = [&] {
    const capture::Extent so_far = capture::extent_of(settings.output);
    if (so_far.cases == 0 || so_far.cases == std::exchange(shown, so_far.cases)) return;
    tell(fmt::format("captured {} so far, in {} of at most {} MiB", counted(so_far.cases, "case"),
                     ceil_div(so_far.bytes, std::size_t{1} << 20U), settings.max_mebibytes));
  };
  ProgramEnd end;
  const bool is_new = fs::create_directories(settings.output);
  try {
    const FolderLock lock(settings.output, FolderLock::shared);
    end = run_program(options.command, variables, show_progress);
  } catch (const std::system_error& error) {
    if (is_new) fs::remove(settings.output);
    throw UsageError(error.what());
  }
  survive_closed_pipes();
  if (!end.signal.empty())
    tell(fmt::format("{} was ended by a signal: {}", options.command[0], end.signal));
  try {
    if (capture::has_only_records(settings.output)) {
      const capture::Extent whole = capture::write_config(settings.output);
      for (const std::string& omission : whole.omissions) tell(omission);
      tell(whole.words(settings.output));
      if (whole.cases > 0)
        tell(fmt::format(
            "the limit was {} MiB. It holds the program's shaders and data. Next: vkdrift run {}",
            settings.max_mebibytes, shell_word(settings.output)));
    } else {
      tell_of_no_vulkan(options.command[0]);
    }
  } catch (const std::exception& error) {
    tell(fmt::format("{}; the records stay, and `vkdrift run {}` tries again", error.what(),
                     shell_word(settings.output)));
  }
  std::error_code has_files;
  if (is_new) fs::remove(settings.output, has_files);
  return static_cast<ExitCode>(end.exit_code);
}

}  // namespace

Command capture_command() {
  const auto options = std::make_shared<CaptureOptions>();
  capture::Settings& settings = options->settings;
  const Flags flags{
      Flag{"command", text_values(options->command, "PATH"),
           "After --, the program and its arguments"}
          .taking_rest(),
      Flag{"--output", path_value(settings.output, "FOLDER"), "A new or empty folder"}.required(),
      {"--filter", text_value(settings.filter, "GLOB"), "Only pipelines whose names match"},
      {"--limit", whole_value(settings.limit, 1, 30'000), "The most cases (default: 10000)"},
      {"--max-size", whole_value(settings.max_mebibytes, 1, 1 << 24),
       "The most MiB of data (default: 4096)"},
      {"--repeats", whole_value(settings.repeats, 1, 30'000),
       "Keep this many runs of each dispatch (default: 1)"}};
  return {"capture", "Record a program's compute dispatches as cases", flags,
          [options] { return capture_program(*options); }};
}

}  // namespace vkdrift
