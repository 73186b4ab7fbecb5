#include <fmt/core.h>
#include <iostream>
#include <random>
#include "cmd/commands/commands.hpp"
#include "cmd/commands/new_folder.hpp"
#include "cmd/commands/suspects.hpp"
#include "cmd/config/tuned_config.hpp"
#include "cmd/diagnose/explain.hpp"
#include "cmd/diagnose/harness.hpp"
#include "cmd/text/plain_text.hpp"
#include "kernels/platform/files.hpp"

namespace vkdrift {
namespace {

namespace fs = std::filesystem;

/// The folder appears whole or not at all.
void write_bundle(const Bundle& bundle, const fs::path& folder) {
  const fs::path target = resolved_folder(folder);
  const fs::path draft = target.string() + ".part" + std::to_string(std::random_device()());
  try {
    fs::create_directories(draft);
    for (const auto& [name, contents] : bundle) write_atomically(draft / name, {contents});
    fs::rename(draft, target);
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(draft, ignored);
    throw;
  }
}

ExitCode bundle_row(const DiagnoseOptions& options) {
  check_new_folder(options.output);
  Suspects suspects(options.rows);
  std::erase_if(suspects.trials,
                [](const Trial& trial) { return trial.backend != BackendKind::vulkan; });
  if (suspects.trials.empty())
    throw UsageError(
        "a bundle replays shaders, and no Vulkan row was chosen; add --backend vulkan");
  const std::vector<std::size_t> wrong = suspects.find_wrong(1);
  // A row that is right here may be wrong where the bundle goes.
  const std::size_t chosen = wrong.empty() ? suspects.any_that_passed() : wrong[0];
  const Row& row = suspects.rows[chosen];
  const Trial& trial = suspects.trials[chosen];
  Harness& harness = *suspects.harness;
  const fs::path config = fs::path(options.output) / "config.json";
  Bundle bundle = harness.bundle(trial, format_config(config_of_row(trial, row, config, harness)));
  bundle["README.md"] = bundle_readme(explain(trial, row, harness), harness.device_of(trial));
  write_bundle(bundle, options.output);
  std::cout << plain_text(fmt::format("wrote {} for {}, which {} here; `make -C {} run` replays it",
                                      options.output, row.id, wrong.empty() ? "passes" : "fails",
                                      shell_word(options.output)))
            << '\n';
  if (!row.faults.empty())
    std::cout << "The replayer checks only values, and will not see this: "
              << plain_text(row.faults[0]) << '\n';
  return ExitCode::ok;
}

}  // namespace

Command repro_command() {
  const auto options = std::make_shared<DiagnoseOptions>();
  const Flags own{
      Flag{"--output", path_value(options->output, "FOLDER"), "A new or empty folder"}.required()};
  return {"repro", "Write a folder that replays a row without vkdrift",
          diagnose_flags(options->rows, own), [options] { return bundle_row(*options); }};
}

}  // namespace vkdrift
