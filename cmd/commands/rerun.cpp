#include "cmd/commands/rerun.hpp"

#include <fmt/core.h>
#include <string_view>
#include "cmd/text/shell_word.hpp"

namespace vkdrift {
namespace {

std::string literal_glob(std::string_view text) {
  std::string glob;
  for (const char c : text) {
    if (std::string_view("*?[\\").find(c) != std::string_view::npos) glob += '\\';
    glob += c;
  }
  return glob;
}

}  // namespace

std::string rerun_command(const RunOptions& options, const Row& row) {
  std::string command = shell_word(options.program) + " run";
  const auto add = [&](std::string_view flag, std::string_view value) {
    command.append(" ").append(flag).append(" ").append(shell_word(value));
  };
  if (!row.config.empty()) command += " " + shell_word(row.config);
  add("--filter", literal_glob(row.id));

  // These flags may have made a row that the config itself does not have.
  const Selection& selection = options.selection;
  if (!selection.backends.empty()) add("--backend", row.backend);
  if (!selection.precisions.empty()) add("--precision", row.precision);
  if (!selection.variants.empty()) add("--variant", row.variant);

  for (const std::string& name : selection.emulate) add("--emulate", name);
  if (selection.profile) add("--profile", selection.profile_file);
  if (selection.seed != 0) add("--seed", std::to_string(selection.seed));
  if (!options.device.empty()) add("--device", options.device);
  for (const std::string& file : options.known_failure_files) add("--known-failures", file);
  if (options.repeat > 1) add("--repeat", std::to_string(options.repeat));
  if (options.timeout_seconds != default_timeout_seconds)
    add("--timeout", fmt::format("{}", options.timeout_seconds));
  if (options.validation_layers) command += " --validation-layers";
  if (options.cache.cold) command += " --cold-cache";
  if (options.no_timing) command += " --no-timing";
  return command;
}

std::string stored_rerun_command(const std::string& program, const Results& results,
                                 const Row& row) {
  RunOptions options{.program = program, .no_timing = !row.time};
  options.selection = {
      {row.backend}, {row.precision}, {row.variant}, {}, results.origin_of(row).seed, row.emulate};
  if (row.repeats) options.repeat = row.repeats->runs;
  options.cache.cold = row.time && row.time->cold_cache;
  return rerun_command(options, row);
}

}  // namespace vkdrift
