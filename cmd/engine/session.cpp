#include "cmd/engine/session.hpp"

#include <fmt/core.h>
#include <algorithm>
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
      turns_([this](std::size_t trial, const Effort& effort) { return evaluate(trial, effort); },
             supervisor_.devices(), options.sampling) {
  results_.origins[0].devices = supervisor_.devices();
  // Entrants point at rows.
  results_.rows.reserve(own.size());
}

Row Session::evaluate(std::size_t trial, const Effort& effort) {
  show_(results_.rows.size() + (effort.runs > 0 ? 1 : 0), trials_[trial].id);
  return supervisor_.evaluate(trials_[trial], effort, options_.timeout_seconds, trial + 1);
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

// A shared machine changes its pace every few seconds. The longer a heat, the more alike the mix of
// moments that its rows meet; but its inputs must stay in the worker, and the table waits for it.
std::size_t Session::heat_size(std::span<const std::size_t> trials) const {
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

bool Session::run_next_heat() {
  const auto rest = own_.subspan(results_.rows.size());
  std::vector<Entrant> heat;
  for (const std::size_t trial : rest.first(heat_size(rest))) {
    Row& row = results_.rows.emplace_back(
        evaluate(trial, {.clock = options_.is_timed ? Effort::Clock::round : Effort::Clock::none,
                         .runs = options_.runs}));
    results_.set_bandwidth_share(row);
    heat.push_back({trial, &row});
  }
  turns_.sample(heat);
  first_pass_seconds_ = Turns::wall_seconds() - start_;
  return !heat.empty();
}

void Session::add_rounds(AddRounds add, std::span<const std::size_t> places, std::size_t more,
                         double seconds) {
  const double start = Turns::wall_seconds();
  std::vector<std::size_t> trials;
  std::vector<Entrant> entrants;
  for (const std::size_t place : places) {
    trials.push_back(own_[place]);
    entrants.push_back({own_[place], &results_.rows[place]});
  }
  for (std::size_t done = 0; done < places.size();) {
    const std::size_t size = heat_size(std::span(trials).subspan(done));
    const double share = static_cast<double>(done + size) / static_cast<double>(places.size());
    (turns_.*add)(std::span(entrants).subspan(done, size), more, start + share * seconds);
    done += size;
  }
}

double Session::patience_seconds() const {
  return std::max(200 * options_.sampling.budget_seconds, first_pass_seconds_ / 2);
}

std::vector<std::size_t> Session::wait_for_calm() {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < results_.rows.size(); ++i) {
    if (turns_.lacks_calm(results_.rows[i])) places.push_back(i);
  }
  add_rounds(&Turns::add_calm_rounds, places, 0, patience_seconds());
  return places;
}

void Session::expect_calm_of_baseline(const Comparison& comparison) {
  for (const RowChange& change : comparison.rows) {
    if (!change.time || !is_processor(results_.device_of(*change.after))) continue;
    const std::optional<Timing>& earlier = change.before->time;
    if (earlier) turns_.recall(change.after->backend, *earlier);
  }
}

void Session::measure_afresh(std::span<const std::size_t> places, std::size_t attempt) {
  constexpr std::size_t more = 3 * least_rounds;
  supervisor_.restart();
  const bool has_processor = std::ranges::any_of(places, [&](std::size_t place) {
    return is_processor(results_.device_of(results_.rows[place]));
  });
  const double seconds = patience_seconds() / 5;
  if (attempt > 1 && has_processor) {
    // Some 10 s more each time: a placement of the cores seldom outlasts that.
    const double spread = 70 * options_.sampling.budget_seconds * static_cast<double>(attempt - 1);
    add_rounds(&Turns::spread_calm_rounds, places, more, std::max(seconds, spread));
  } else {
    add_rounds(&Turns::add_calm_rounds, places, more, seconds);
  }
}

void Session::outwait_slow_spell(std::vector<std::size_t> places) {
  std::erase_if(places, [&](std::size_t place) {
    const Row& row = results_.rows[place];
    return !is_processor(results_.device_of(row)) || !turns_.lacks_calm(row);
  });
  // Some 90 s: on a busy host, few slow spells lasted much longer than that and the tries together.
  add_rounds(&Turns::add_calm_rounds, places, 0, 600 * options_.sampling.budget_seconds);
}

}  // namespace vkdrift
