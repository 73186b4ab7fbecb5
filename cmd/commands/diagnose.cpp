#include "cmd/commands/diagnose.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <iostream>
#include <random>
#include "cmd/commands/setup.hpp"
#include "cmd/config/tuned_config.hpp"
#include "cmd/diagnose/explain.hpp"
#include "cmd/diagnose/row_config.hpp"
#include "cmd/diagnose/shrink.hpp"
#include "cmd/engine/memory_need.hpp"
#include "cmd/engine/own_variants.hpp"
#include "cmd/engine/shard.hpp"
#include "cmd/judge/verdict.hpp"
#include "cmd/report/explanation.hpp"
#include "cmd/report/phrases.hpp"
#include "cmd/text/plain_text.hpp"
#include "cmd/text/shell_word.hpp"
#include "kernels/platform/atomic_file.hpp"
#include "kernels/platform/signals.hpp"

namespace vkdrift {

namespace {

namespace fs = std::filesystem;

/// The chosen trials, evaluated as far as a command needs.
struct Suspects {
  explicit Suspects(const RunOptions& given) : options(given), cases(load_cases(given)) {
    const std::vector<Trial> all = expand_trials(cases, given.selection);
    const Shard shard = given.shard.value_or(Shard{});
    for (const std::size_t place : shard_of(all, shard.index, shard.count))
      trials.push_back(all[place]);
    for (const Trial& trial : trials) check_memory(trial);
    check_own_variants(trials);
  }

  /// Opens the devices. Returns the places of the wrong rows among the first that hold `enough` of
  /// them, failures first.
  std::vector<std::size_t> find_wrong(std::size_t enough) {
    harness = std::make_unique<Harness>(trials, options.device, options.timeout_seconds);
    std::vector<std::size_t> failing;
    std::vector<std::size_t> known;
    std::size_t left_out = 0;
    for (std::size_t i = 0; i < trials.size() && failing.size() < enough; ++i) {
      const bool may_hang = harness->may_hang(trials[i]);
      left_out += may_hang ? 1 : 0;
      const Row& row = rows.emplace_back(may_hang ? Row{.status = Status::skipped}
                                                  : harness->evaluate(trials[i], options.repeat));
      if (is_wrong(row)) (row.status == Status::fail ? failing : known).push_back(i);
      if (row.status == Status::error)
        std::cerr << "vkdrift: " << plain_text(row.id + ": " + row.reason) << '\n';
    }
    if (left_out > 0)
      std::cerr << "vkdrift: skipped " << left_out << " more that might hang too; --filter or --variant picks rows\n";
    failing.insert(failing.end(), known.begin(), known.end());
    return failing;
  }

  /// The first row whose kernel ran.
  [[nodiscard]] std::size_t any_that_ran() const {
    const auto found = std::find_if(rows.begin(), rows.end(),
                                    [](const Row& row) { return row.drift.has_value(); });
    if (found == rows.end())
      throw std::runtime_error("no row ran" +
                               (rows.empty() ? "" : ": " + plain_text(rows[0].reason)));
    return found - rows.begin();
  }

  /// The same, where no row is wrong. One that hung or crashed is then the one that was meant.
  [[nodiscard]] std::size_t any_that_passed() const {
    const std::size_t place = any_that_ran();
    if (exit_code_of(rows) == ExitCode::environment)
      throw std::runtime_error("no row that ran to its end is wrong; --filter or --variant picks rows");
    return place;
  }

  const RunOptions& options;
  std::vector<Case> cases;
  std::vector<Trial> trials;
  std::vector<Row> rows;
  std::unique_ptr<Harness> harness;
};

/// Absolute, and without a separator at its end.
fs::path resolved(const fs::path& folder) {
  return fs::weakly_canonical(fs::absolute(folder) / "x").parent_path();
}

void check_bundle_folder(const fs::path& folder) {
  std::error_code ignored;
  if (fs::exists(folder, ignored) &&
      !(fs::is_directory(folder, ignored) && fs::is_empty(folder, ignored)))
    throw UsageError(fmt::format("{} exists and is not an empty folder; name another, or remove it",
                                 folder.string()));
  // The bundle is drafted beside the first folder that is missing.
  fs::path first = resolved(folder);
  while (!fs::exists(first.parent_path(), ignored)) first = first.parent_path();
  try {
    check_writable(first.string() + ".part");
  } catch (const std::system_error& error) {
    throw UsageError(
        fmt::format("cannot create the folder {}: {}", folder.string(), error.code().message()));
  }
}

/// The folder appears whole or not at all.
void write_bundle(const Bundle& bundle, const fs::path& folder) {
  const fs::path target = resolved(folder);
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

}  // namespace

ExitCode explain_command(const DiagnoseOptions& options) {
  constexpr std::size_t most_shown = 8;
  Suspects suspects(options.rows);
  std::vector<std::size_t> chosen = suspects.find_wrong(SIZE_MAX);
  if (chosen.empty()) chosen = {suspects.any_that_ran()};
  chosen.resize(std::min(chosen.size(), most_shown));
  const Palette palette = Palette::for_standard_output();
  for (const std::size_t i : chosen)
    std::cout << render_explanation(explain(suspects.trials[i], suspects.rows[i], *suspects.harness),
                                    palette)
              << std::flush;
  std::cout << status_counts(suspects.rows, palette)
            << (chosen.size() < suspects.rows.size()
                    ? "; --filter or --variant picks others to explain\n"
                    : "\n");
  return exit_code_of(suspects.rows);
}

ExitCode shrink_command(const DiagnoseOptions& options) {
  Suspects suspects(options.rows);
  check_output_file("--output", options.output, files_read(options.rows, suspects.cases));
  survive_closed_pipes();
  const std::vector<std::size_t> wrong = suspects.find_wrong(1);
  if (wrong.empty()) {
    std::ignore = suspects.any_that_passed();
    throw UsageError(
        "no row fails here, so there is nothing to shrink; for another device's fault, add "
        "--profile or --emulate");
  }
  const Row& row = suspects.rows[wrong[0]];
  std::cout << plain_text(fmt::format("from {}  {}", row.id, call_label(row))) << '\n'
            << std::flush;
  const Shrunk shrunk =
      shrink(suspects.trials[wrong[0]], row,
             {options.output, options.budget_seconds, options.rows.repeat}, *suspects.harness);
  write_atomically(options.output, {shrunk.config});
  const std::string worst = worst_words(shrunk.row);
  std::cout << plain_text(fmt::format("to   {}, in {} tries{}", call_label(shrunk.row),
                                      shrunk.tries,
                                      shrunk.spent_limit.empty() ? "" : "; " + shrunk.spent_limit + " ran out"))
            << "\n  " << plain_text(shrunk.row.reason + (worst.empty() ? "" : "; " + worst))
            << '\n';
  for (const std::string& remark : shrunk.remarks) std::cout << "  " << plain_text(remark) << '\n';
  std::cout << "wrote " << options.output << '\n';
  return ExitCode::ok;
}

ExitCode repro_command(const DiagnoseOptions& options) {
  check_bundle_folder(options.output);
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

}  // namespace vkdrift
