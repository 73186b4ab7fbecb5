#include <fmt/core.h>
#include <iostream>
#include "cmd/commands/commands.hpp"
#include "cmd/config/embedded.hpp"
#include "cmd/config/reflected_config.hpp"
#include "cmd/text/names.hpp"
#include "cmd/text/plain_text.hpp"
#include "kernels/ops/catalog.hpp"
#include "kernels/platform/files.hpp"

namespace vkdrift {
namespace {

namespace fs = std::filesystem;

struct InitOptions {
  std::string program;
  std::string subject;
  std::string folder;
  Defines defines;
};

/// Creates their folder.
void check_new(std::initializer_list<fs::path> files) try {
  for (const fs::path& file : files) {
    fs::create_directories(fs::absolute(file).parent_path());
    if (fs::exists(fs::symlink_status(file)))
      throw UsageError(file.string() + " exists; move it, or name another folder");
    check_writable(file);
  }
} catch (const std::system_error& error) {
  throw UsageError(error.what());
}

fs::path write_starter(const InitOptions& options) {
  if (!options.defines.empty()) throw UsageError("--define is for a shader of yours; remove it");
  const Starter starter = starter_for(pick_named("op", options.subject, catalog()));
  fs::path config = (fs::path(options.folder) / (options.subject + ".json")).lexically_normal();
  const fs::path shader = fs::path(config).replace_extension(".comp");
  check_new({config, shader});
  write_atomically(shader, {starter.shader});
  write_atomically(config, {starter.config});
  std::cout << plain_text(fmt::format("wrote {} and {}", config.string(), shader.string())) << '\n';
  return config;
}

fs::path write_reflected(const InitOptions& options) {
  const fs::path shader = options.subject;
  fs::path config = fs::path(shader).replace_extension(".json");
  if (!options.folder.empty()) config = options.folder / config.filename();
  // The config reaches the shader through its folder, so that must be there first.
  if (std::error_code absent; fs::exists(shader, absent)) check_new({config});
  write_atomically(config, {reflected_config(shader, options.defines, config)});
  std::cout << plain_text("wrote " + config.string())
            << "\nIts sizes and constants are guesses. If a finding is theirs, set them as your "
               "host does.\n";
  return config;
}

ExitCode initialise(const InitOptions& options) {
  const bool is_file = options.subject.find_first_of("./") != std::string::npos;
  const fs::path config = (is_file ? write_reflected : write_starter)(options);
  std::cout << plain_text(fmt::format("next: {} run {}", shell_word(options.program),
                                      shell_word(config.string())))
            << '\n';
  return ExitCode::ok;
}

}  // namespace

Command init_command(const Invocation& invocation) {
  const auto options = std::make_shared<InitOptions>(InitOptions{invocation.program});
  const auto define = [&defines = options->defines](const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || text.empty()) throw BadValue(text, "NAME or NAME=VALUE");
    defines[text.substr(0, equals)] = equals == std::string::npos ? "1" : text.substr(equals + 1);
  };
  const Flags flags{
      Flag{"shader-or-op", text_value(options->subject, "FILE"),
           "Your GLSL, HLSL or SPIR-V file; or an op from `vkdrift list`, for a shader too",
           names_of(catalog())}
          .required(),
      {"folder,--output", path_value(options->folder, "FOLDER"),
       "Where to write (default: beside the shader, or here)"},
      {"--define", {"NAME=VALUE", define, {}, -1}, "A macro that your host defines"}};
  return {"init", "Write a config for your shader, or a shader and config to start from", flags,
          [options] { return initialise(*options); }};
}

}  // namespace vkdrift
