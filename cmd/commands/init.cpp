#include "cmd/commands/init.hpp"

#include <fmt/core.h>
#include <iostream>
#include "cmd/config/starter.hpp"
#include "cmd/text/names.hpp"
#include "kernels/ops/catalog.hpp"
#include "kernels/platform/atomic_file.hpp"

namespace vkdrift {

ExitCode init_command(const InitOptions& options) {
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

}  // namespace vkdrift
