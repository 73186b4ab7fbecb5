#include <fmt/core.h>
#include <iostream>
#include "cmd/commands/commands.hpp"
#include "cmd/commands/flags.hpp"
#include "cmd/config/embedded.hpp"
#include "cmd/text/names.hpp"
#include "kernels/ops/catalog.hpp"
#include "kernels/platform/files.hpp"

namespace vkdrift {
namespace {

struct InitOptions {
  std::string op;
  std::string folder = ".";
};

/// Writes OP.json and OP.comp, unless one of them exists.
ExitCode write_starter(const InitOptions& options) {
  namespace fs = std::filesystem;
  const Starter starter = starter_for(pick_named("op", options.op, catalog()));
  const fs::path config = (fs::path(options.folder) / (options.op + ".json")).lexically_normal();
  const fs::path shader = fs::path(config).replace_extension(".comp");
  try {
    fs::create_directories(options.folder);
    for (const fs::path& file : {config, shader}) {
      if (fs::exists(fs::symlink_status(file)))
        throw UsageError(file.string() + " exists; move it, or name another folder");
      check_writable(file);
    }
  } catch (const std::system_error& error) {
    throw UsageError(error.what());
  }
  write_atomically(shader, {starter.shader});
  write_atomically(config, {starter.config});
  std::cout << fmt::format("wrote {0} and {1}\nnext: vkdrift run {0}\n", config.string(),
                           shader.string());
  return ExitCode::ok;
}

}  // namespace

Command init_command() {
  const auto options = std::make_shared<InitOptions>();
  const Flags flags{op_flag(options->op),
                    {"folder,--output", path_value(options->folder, "FOLDER"),
                     "Where to write OP.json and OP.comp (default: here)"}};
  return {"init", "Write a working config and shader to start from", flags,
          [options] { return write_starter(*options); }};
}

}  // namespace vkdrift
