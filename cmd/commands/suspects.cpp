#include "cmd/commands/suspects.hpp"

#include <algorithm>
#include <iostream>
#include "cmd/commands/flags.hpp"
#include "cmd/engine/trial.hpp"
#include "cmd/engine/workload.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

Flags diagnose_flags(RunOptions& options, const Flags& own) {
  const Flag no_timing{"--no-timing", switch_value(options.no_timing),
                       "As for `run`; nothing is timed here"};
  return Flags{config_flag(options, "A config")} + row_flags(options) + Flags{shard_flag(options)} +
         in_group("Running", Flags{no_timing} + own);
}

Suspects::Suspects(const RunOptions& given) : options(given), cases(load_cases(given)) {
  const std::vector<Trial> all = expand_trials(cases, given.selection);
  const Shard shard = given.shard.value_or(Shard{});
  for (const std::size_t place : shard_of(all, shard.index, shard.count))
    trials.push_back(all[place]);
  for (const Trial& trial : trials) check_memory(trial);
  check_own_variants(trials);
}

std::vector<std::size_t> Suspects::find_wrong(std::size_t enough) {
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
    std::cerr << "vkdrift: skipped " << left_out
              << " more that might hang too; --filter or --variant picks rows\n";
  append(failing, known);
  return failing;
}

std::size_t Suspects::any_that_ran() const {
  const auto found =
      std::ranges::find_if(rows, [](const Row& row) { return row.drift.has_value(); });
  if (found == rows.end())
    throw std::runtime_error("no row ran" +
                             (rows.empty() ? "" : ": " + plain_text(rows[0].reason)));
  return found - rows.begin();
}

std::size_t Suspects::any_that_passed() const {
  const std::size_t place = any_that_ran();
  if (exit_code_of(rows) == ExitCode::environment)
    throw std::runtime_error(
        "no row that ran to its end is wrong; --filter or --variant picks rows");
  return place;
}

}  // namespace vkdrift
