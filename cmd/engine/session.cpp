#include "cmd/engine/session.hpp"

#include <fmt/core.h>
#include <algorithm>
#include "cmd/engine/paired_timing.hpp"
#include "cmd/measure/rounds.hpp"

namespace vkdrift {

Session::Session(const std::vector<Trial>& trials, std::span<const std::size_t> own,
                 const WorkerOptions& worker, SessionOptions options, Results& results,
                 ShowProgress show)
    : trials_(trials),
      own_(own),
      options_(options),
      results_(results),
      show_(std::move(show)),
      supervisor_(trials, worker),
      interleaver_(
          [this](std::size_t trial, const Effort& effort) { return evaluate(trial, effort); },
          supervisor_.devices(), options.sampling) {
  results_.origins[0].devices = supervisor_.devices();
  // The interleaver points at rows.
  results_.rows.reserve(own.size());
}

Row Session::evaluate(std::size_t trial, const Effort& effort) {
  show_(results_.rows.size() + (effort.runs > 0 ? 1 : 0), trials_[trial].id);
  Trial own = trials_[trial];
  if (const auto old = partners_.find(own.id); old != partners_.end() && own.source->captured)
    own.old_capture = &trials_[old->second.trial];
  return supervisor_.evaluate(own, effort, options_.timeout_seconds, trial + 1);
}

std::vector<std::string> Session::measure_bandwidth() {
  std::vector<std::string> troubles;
  std::vector<DeviceRecord>& devices = results_.origins[0].devices;
  for (std::size_t i = 0; i < devices.size() && options_.is_timed; ++i) {
    show_(0, "copy bandwidth of " + devices[i].name);
    try {
      devices[i].copy_gb_per_s = supervisor_.copy_bandwidth(i);
    } catch (const std::exception& error) {
      troubles.push_back(
          fmt::format("no copy bandwidth for {}: {}", devices[i].name, error.what()));
    }
  }
  return troubles;
}

// A shared machine changes its pace every few seconds. The larger a group, the more alike the mix
// of moments that its rows meet; but its inputs must stay in the worker, and the table waits for
// it.
std::size_t Session::group_size(std::span<const std::size_t> trials) const {
  constexpr std::size_t enough_rows = 64;
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const Trial& trial = trials_[trials[i]];
    const Trial* last = i > 0 ? &trials_[trials[i - 1]] : nullptr;
    if (last != nullptr && last->source == trial.source && last->precision == trial.precision)
      continue;
    bytes += input_bytes(*trial.source);
    if (i > 0 && (!options_.is_timed || i >= enough_rows || bytes > InputCache::capacity)) return i;
  }
  return trials.size();
}

bool Session::run_next_group() {
  const auto rest = own_.subspan(results_.rows.size());
  std::vector<TimedRow> group;
  for (const std::size_t trial : rest.first(group_size(rest))) {
    Row& row = results_.rows.emplace_back(evaluate(trial, options_.first_effort()));
    results_.set_bandwidth_share(row);
    if (!time_with_partner(trial, row)) group.push_back({trial, &row});
  }
  interleaver_.sample(group);
  first_pass_seconds_ = wall_seconds() - start_;
  return !rest.empty();
}

void Session::add_rounds(std::span<const std::size_t> places, std::size_t more, double seconds) {
  const double start = wall_seconds();
  const auto rows = transformed(
      places, [&](std::size_t place) { return TimedRow{own_[place], &results_.rows[place]}; });
  const auto trials = transformed(rows, &TimedRow::trial);
  for (std::size_t done = 0; done < places.size();) {
    const auto group = std::span(rows).subspan(done, group_size(std::span(trials).subspan(done)));
    done += group.size();
    const double end =
        start + static_cast<double>(done) / static_cast<double>(rows.size()) * seconds;
    interleaver_.add_quiet_rounds(group, more, end);
  }
}

double Session::wait_budget_seconds() const {
  return std::max(200 * options_.sampling.budget_seconds, first_pass_seconds_ / 2);
}

std::vector<std::size_t> Session::wait_for_quiet_rounds() {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < results_.rows.size(); ++i) {
    if (interleaver_.lacks_quiet_rounds(results_.rows[i])) places.push_back(i);
  }
  add_rounds(places, 0, wait_budget_seconds());
  return places;
}

void Session::measure_afresh(std::span<const std::size_t> places) {
  supervisor_.restart();
  add_rounds(places, 3 * least_rounds, wait_budget_seconds() / 5);
}

void Session::pair_with(std::span<const std::size_t> places, Results& old, const GateRules& rules,
                        std::size_t retries) {
  rules_ = rules;
  retries_ = retries;
  old.origins = results_.origins;
  old.rows.reserve(places.size());
  for (const std::size_t trial : places) {
    show_(0, "the old " + trials_[trial].id);
    Row& row = old.rows.emplace_back(
        supervisor_.evaluate(trials_[trial], options_.first_effort(), options_.timeout_seconds));
    partners_[row.id] = {trial, &row};
  }
}

bool Session::time_with_partner(std::size_t trial, Row& row) {
  const auto found = partners_.find(row.id);
  if (found == partners_.end() || !found->second.row->time) return false;
  const auto time_both = [&](std::size_t batch) {
    return supervisor_.time_pair(trials_[trial], trials_[found->second.trial], batch,
                                 options_.timeout_seconds);
  };
  const double budget = options_.sampling.budget_seconds;
  time_in_pairs(row, *found->second.row, time_both,
                rules_.time_standard(is_processor(results_.device_of(row)), partners_.size()),
                {2 * budget, budget * static_cast<double>(2 + 20 * retries_)});
  return true;
}

}  // namespace vkdrift
