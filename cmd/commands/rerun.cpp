#include <map>
#include "cmd/commands/run.hpp"
#include "cmd/text/plain_text.hpp"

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

std::string rerun_command(RunOptions options, const Row& row) {
  Selection& selection = options.selection;
  options.configs.assign(row.config.empty() ? 0 : 1, row.config);
  selection.filters = {literal_glob(row.id)};
  // These flags may have made a row that the config itself does not have.
  if (!selection.backends.empty()) selection.backends = {row.backend};
  if (!selection.precisions.empty()) selection.precisions = {row.precision};
  if (!selection.variants.empty()) selection.variants = {row.variant};

  RunOptions defaults{.no_timing = options.interprets};
  const Flags unset = run_flags(defaults);
  const Flags flags = run_flags(options);
  std::map<int, std::string> by_rank;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const Flag& flag = flags[i];
    if (flag.rerun_rank == 0 || flag.value.get() == unset[i].value.get()) continue;
    for (const std::string& word : flag.value.get()) {
      if (!flag.is_positional()) by_rank[flag.rerun_rank] += " " + flag.name;
      if (!flag.value.type.empty()) by_rank[flag.rerun_rank] += " " + shell_word(word);
    }
  }
  std::string command =
      shell_word(options.invocation.program) + (options.interprets ? " inspect" : " run");
  for (const auto& part : by_rank) command += part.second;
  return command;
}

std::string stored_rerun_command(const Invocation& invocation, const Results& results,
                                 const Row& row) {
  RunOptions options{.invocation = invocation,
                     .no_timing = !row.time,
                     .interprets = row.device == interpreter_name};
  options.selection = {
      {row.backend}, {row.precision}, {row.variant}, {}, results.origin_of(row).seed, row.emulate};
  options.selection.standard = row.standard;
  if (row.repeats) options.repeat = row.repeats->runs;
  options.cache.cold = row.time && row.time->cold_cache;
  return rerun_command(options, row);
}

}  // namespace vkdrift
