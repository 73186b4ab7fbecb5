#include "cmd/commands/new_folder.hpp"

#include <fmt/core.h>

#include "cmd/outcome.hpp"
#include "kernels/platform/files.hpp"

namespace vkdrift {

namespace fs = std::filesystem;

fs::path resolved_folder(const fs::path& folder) {
  return fs::weakly_canonical(fs::absolute(folder) / "x").parent_path();
}

void check_new_folder(const fs::path& folder) {
  std::error_code ignored;
  if (fs::exists(folder, ignored) &&
      !(fs::is_directory(folder, ignored) && fs::is_empty(folder, ignored)))
    throw UsageError(fmt::format("{} exists and is not an empty folder; name another, or remove it",
                                 folder.string()));
  // What counts is the place of the first folder that is missing.
  fs::path first = resolved_folder(folder);
  while (!fs::exists(first.parent_path(), ignored)) first = first.parent_path();
  try {
    check_writable(first.string() + ".part");
  } catch (const std::system_error& error) {
    throw UsageError(
        fmt::format("cannot create the folder {}: {}", folder.string(), error.code().message()));
  }
}

}  // namespace vkdrift
