#include "cmd/commands/run.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "cmd/judge/verdict.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

namespace {

bool is_selected(const Row& row, const Selection& selection) {
  const auto allows = [](const std::vector<std::string>& names, const std::string& name) {
    return names.empty() || contains(names, name);
  };
  const bool chooses_emulation = !selection.emulate.empty() || selection.profile;
  if (chooses_emulation && row.emulate != emulation_of(selection, {}).behaviours.names())
    return false;
  return allows(selection.backends, row.backend) && allows(selection.precisions, row.precision) &&
         allows(selection.variants, row.variant) && passes_filters(selection.filters, row.id);
}

}  // namespace

void check_gate(const RunOptions& options, const Results& old, std::span<const Trial> trials) {
  const bool is_stored = !options.baseline_file.empty();
  if (options.gate.time_threshold && (options.no_timing || (is_stored && !old.has_times())))
    throw UsageError(fmt::format("--time-threshold has no times to gate, since {}",
                                 options.no_timing
                                     ? "--no-timing is given; remove one"
                                     : "the baseline has none; record it without --no-timing"));
  std::set<std::string_view> ids;
  for (const Row& row : old.rows) ids.insert(row.id);
  if (options.gate.allow_missing ||
      std::ranges::any_of(trials, [&](const Trial& trial) { return ids.contains(trial.id); }))
    return;
  throw UsageError(plain_text(
      fmt::format("{} has none of this run's rows, so nothing would be gated: it has {}, and this "
                  "run {}. Check the suites' names, or pass --allow-missing",
                  is_stored ? options.baseline_file : "--against",
                  ids.empty() ? "no row" : old.rows[0].id, trials[0].id)));
}

void narrow_baseline(Results& baseline, const RunOptions& options, std::span<const Trial> trials,
                     std::span<const std::size_t> own, const std::vector<DeviceRecord>& devices) {
  std::set<std::string> in_any_shard;
  std::set<std::string> in_this_shard;
  for (const Trial& trial : trials) in_any_shard.insert(trial.id);
  for (const std::size_t place : own) in_this_shard.insert(trials[place].id);
  std::erase_if(baseline.rows, [&](const Row& row) {
    if (in_any_shard.contains(row.id)) return !in_this_shard.contains(row.id);
    // A row that is gone belongs to no shard, so the first one names it.
    return !is_selected(row, options.selection) || (options.shard && options.shard->index > 1);
  });

  const auto is_here = [&](const Row& row) { return find_named(devices, row.device) != nullptr; };
  std::set<std::string> served;
  for (const Row& row : baseline.rows) {
    if (is_here(row)) served.insert(row.id);
  }
  std::erase_if(baseline.rows,
                [&](const Row& row) { return !is_here(row) && !served.insert(row.id).second; });
}

}  // namespace vkdrift
