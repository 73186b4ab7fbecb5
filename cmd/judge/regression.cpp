#include "cmd/judge/regression.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <map>
#include "cmd/judge/time_change.hpp"
#include "cmd/judge/verdict.hpp"

namespace vkdrift {

namespace {

std::vector<RowChange> pair_rows(const Results& before, const Results& after) {
  std::multimap<std::string_view, const Row*> unpaired;
  for (const Row& row : before.rows) unpaired.emplace(row.id, &row);
  std::vector<RowChange> pairs;
  pairs.reserve(after.rows.size());
  for (const Row& row : after.rows) pairs.push_back({.after = &row, .presence = Presence::added});
  for (const bool any_device : {false, true}) {
    for (RowChange& pair : pairs) {
      const auto [first, end] = unpaired.equal_range(pair.after->id);
      const auto found = std::find_if(first, end, [&](const auto& old) {
        return any_device || old.second->device == pair.after->device;
      });
      if (pair.before != nullptr || found == end) continue;
      pair.before = found->second;
      const bool is_lost =
          pair.after->status == Status::skipped && pair.before->status != Status::skipped;
      pair.presence = is_lost ? Presence::newly_skipped : Presence::both;
      unpaired.erase(found);
    }
  }
  // A device that the baseline lacks is held to the drift of one that it has.
  std::map<std::string_view, const Row*> ran;
  for (const Row& row : before.rows) {
    if (row.drift) ran.emplace(row.id, &row);
  }
  for (RowChange& pair : pairs) {
    const auto found = ran.find(pair.after->id);
    if (pair.before != nullptr || found == ran.end() || !pair.after->drift) continue;
    pair.before = found->second;
    pair.presence = Presence::both;
  }
  for (const auto& [id, row] : unpaired)
    pairs.push_back({.before = row, .presence = Presence::missing});
  return pairs;
}

std::vector<std::string> cost_changes(const Costs& before, const Costs& after) {
  std::vector<std::string> notes;
  const auto mention = [&](std::string_view what, std::optional<std::size_t> old,
                           std::optional<std::size_t> now) {
    if (old && now && old != now) notes.push_back(fmt::format("{} {} to {}", what, *old, *now));
  };
  mention("passes", before.passes, after.passes);
  mention("bytes", before.bytes, after.bytes);
  mention("instructions", before.instructions, after.instructions);
  mention("registers", before.registers, after.registers);
  if (notes.empty() && before.shader_hash != after.shader_hash)
    notes.emplace_back("the shader changed");
  return notes;
}

class Gate {
 public:
  Gate(const Results& before, const Results& after, const GateRules& rules)
      : before_(before), after_(after), rules_(rules) {}

  Comparison compare() {
    Comparison comparison{.rows = pair_rows(before_, after_)};
    for (RowChange& change : comparison.rows) {
      if (change.presence != Presence::both) continue;
      judge_drift(change);
      admit_time(change);
    }
    judge_times();
    for (RowChange& change : comparison.rows) {
      const bool is_lost =
          change.presence == Presence::newly_skipped ||
          (change.presence == Presence::missing && change.before->status != Status::skipped);
      change.fails = change.is(Pace::slower) || !change.drift_growth.empty() ||
                     (is_lost && !rules_.allow_missing);
    }
    if (std::ranges::any_of(comparison.rows, [](const RowChange& change) {
          return change.is(Pace::inconclusive) && change.time.value_or(TimeChange()).is_suspect &&
                 !change.after->time.value_or(Timing()).is_paired;
        }))
      comparison.caveats.emplace_back(
          "stored times cannot settle the inconclusive rows; `run NEW --against OLD` can");
    if (before_.was_interrupted())
      comparison.caveats.emplace_back("the baseline's run was interrupted, so it may lack rows");
    find_if_void(comparison);
    if (!comparison.why_void.empty()) comparison.caveats.push_back(comparison.why_void);
    for (const auto& [caveat, rows] : caveats_)
      comparison.caveats.push_back(
          fmt::format("{} ({} row{})", caveat, rows, rows == 1 ? "" : "s"));
    return comparison;
  }

 private:
  /// The rows whose times are gated on one device.
  struct TimedRows {
    bool is_processor = false;
    std::vector<RowChange*> changes;
    std::vector<TimePair> times;
  };

  static std::size_t shard_index_of(const Results& results) {
    return results.origins.size() == 1 ? results.origins[0].shard.value_or(Shard{.index = 0}).index
                                       : 0;
  }

  void find_if_void(Comparison& comparison) const {
    // The baseline was held to the whole suite before the run, and one shard may be all new.
    const std::size_t shard = shard_index_of(after_);
    const std::size_t old_shard = shard_index_of(before_);
    const bool is_part_of_gate = shard != 0 && (old_shard == 0 || old_shard == shard);
    const bool paired_none = std::ranges::none_of(comparison.rows, [](const RowChange& change) {
      return change.before != nullptr && change.after != nullptr &&
             change.before->status != Status::error && change.before->status != Status::skipped;
    });
    if (after_.was_interrupted()) {
      comparison.why_void = "the new run was interrupted; run it again";
    } else if (paired_none && (rules_.allow_missing || is_part_of_gate)) {
      comparison.caveats.emplace_back("the baseline has none of these rows, so nothing was gated");
    } else if (paired_none) {
      comparison.why_void =
          "no row ran both in the baseline and now; check the baseline, or pass --allow-missing";
    } else if (rules_.time_threshold && timed_.empty()) {
      comparison.why_void =
          "--time-threshold is given, but no row has times from one device on both sides";
    }
  }

  void judge_drift(RowChange& change) {
    const Row& old = *change.before;
    const Row& now = *change.after;
    if (old.costs && now.costs) change.notes = cost_changes(*old.costs, *now.costs);
    const bool has_hashes = old.costs && now.costs;
    if (now.drift && !old.drift) {
      change.skips_drift = true;
      ++caveats_["drift is held only to its bound where the baseline's row did not run"];
    } else if (!have_same_inputs(old, now) ||
               (!has_hashes && before_.origin_of(old).seed != after_.origin_of(now).seed)) {
      change.skips_drift = now.drift.has_value();
      change.notes.emplace_back("the inputs changed");
      ++caveats_
          ["drift is held only to its bound where the inputs or the seed differ from the "
           "baseline's"];
    } else {
      change.drift_growth = drift_growth(old, now, rules_.drift_threshold);
    }
    if (change.drift_growth.empty() && old.status == Status::pass && now.status == Status::fail)
      change.drift_growth = "it passed, and now fails";
    if (old.status != Status::known_failure || now.status != Status::known_failure) return;
    for (const std::string_view kind : failure_kinds_of(now, old.inspected.has_value())) {
      if (!failure_kinds_of(old).contains(kind))
        change.drift_growth = fmt::format("the known failure has gained the kind '{}'", kind);
    }
  }

  /// A software driver has one name on every processor.
  static std::string machine_of(const Results& results, const Row& row) {
    const Origin& origin = results.origin_of(row);
    if (!is_processor(results.device_of(row))) return row.device;
    return fmt::format("{} with {} threads",
                       row.device == origin.cpu ? row.device : row.device + " on " + origin.cpu,
                       origin.threads);
  }

  void admit_time(RowChange& change) {
    const Row& old = *change.before;
    const Row& now = *change.after;
    const std::string old_machine = machine_of(before_, old);
    const std::string machine = machine_of(after_, now);
    if (old_machine != machine && now.drift) {
      ++caveats_[fmt::format("times are not gated between different devices: {}, and now {}",
                             old_machine, machine)];
    } else if (!old.time || !now.time) {
      if (old.drift && now.drift && (old.time || now.time))
        ++caveats_[fmt::format("times are not gated, since {} has none",
                               now.time ? "the baseline" : "this run")];
    } else if (old.time->cold_cache != now.time->cold_cache) {
      ++caveats_["times are not gated between a cold cache and a warm one"];
    } else if (can_compare(*old.time, *now.time)) {
      TimedRows& timed = timed_[machine];
      timed.is_processor = is_processor(after_.device_of(now));
      timed.changes.push_back(&change);
      timed.times.push_back({*old.time, *now.time});
      const std::string& old_driver = before_.device_of(old).driver;
      const std::string& driver = after_.device_of(now).driver;
      if (old_driver != driver)
        ++caveats_[fmt::format("the driver changed from {} to {}", old_driver, driver)];
    }
  }

  void judge_times() {
    std::size_t tests = 0;
    for (const auto& entry : timed_) tests += entry.second.times.size();
    for (const auto& [machine, timed] : timed_) {
      const TimeStandard standard = rules_.time_standard(timed.is_processor, tests);
      const std::vector<TimeChange> stored = judge_stored_times(timed.times, standard);
      for (std::size_t i = 0; i < timed.times.size(); ++i)
        timed.changes[i]->time = timed.times[i].after.is_paired
                                     ? judge_paired_time(timed.times[i], standard)
                                     : stored[i];
    }
  }

  const Results& before_;
  const Results& after_;
  const GateRules& rules_;
  std::map<std::string, TimedRows> timed_;      ///< by machine
  std::map<std::string, std::size_t> caveats_;  ///< with the rows that each is about
};

}  // namespace

Comparison compare_results(const Results& before, const Results& after, const GateRules& rules) {
  return Gate(before, after, rules).compare();
}

}  // namespace vkdrift
