#include "cmd/commands/run.hpp"

#include <algorithm>
#include "cmd/judge/verdict.hpp"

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
