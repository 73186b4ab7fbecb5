#include "cmd/engine/turns.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>
#include "cmd/measure/rounds.hpp"

namespace vkdrift {

namespace {

/// Gives `turn` each timed row, forwards and backwards by turns, until it has declined all.
void take_turns(std::span<const Entrant> rows, const std::function<bool(std::size_t)>& turn) {
  bool any_took = true;
  for (std::size_t round = 1; any_took; ++round) {
    any_took = false;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::size_t next = round % 2 == 0 ? i : rows.size() - 1 - i;
      if (rows[next].row->time && turn(next)) any_took = true;
    }
  }
}

}  // namespace

Turns::Turns(Evaluate evaluate, const std::vector<DeviceRecord>& devices, SamplingRule rule,
             Clock clock, Rest take_rest)
    : evaluate_(std::move(evaluate)),
      rule_(rule),
      clock_(std::move(clock)),
      rest_(std::move(take_rest)) {
  for (const DeviceRecord& device : devices) {
    const bool is_noisy = is_processor(device);
    devices_.emplace(device.backend,
                     Device{CalmGauge(is_noisy), rule.target.value_or(is_noisy ? 0.03 : 0.005)});
  }
}

double Turns::wall_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void Turns::add_round(const Entrant& entrant) {
  Row& row = *entrant.row;
  if (!row.time) return;
  const Row later = evaluate_(entrant.trial,
                              {.clock = Effort::Clock::round, .runs = 0, .batch = row.time->batch});
  if (later.status == Status::error || !later.time) {
    row.status = Status::error;
    row.reason = later.reason;
    row.time.reset();
    return;
  }
  devices_.at(row.backend).gauge.observe(later.time->rounds.at(0));
  add_rounds(*row.time, *later.time);
}

bool Turns::is_tight(const Row& row) const {
  const Device& device = devices_.at(row.backend);
  Timing calm = row.time.value_or(Timing{});
  if (device.gauge.calm_rounds(calm) < least_rounds) return false;
  device.gauge.sift(calm);
  return relative_spread(calm) <= device.target;
}

void Turns::conclude(Row& row) const {
  if (!row.time) return;
  devices_.at(row.backend).gauge.sift(*row.time);
  row.time->stopped = is_tight(row) ? Stop::tight : Stop::budget;
  set_flag(*row.time, TimeFlag::drifted, has_drifted(*row.time));
}

void Turns::sample(std::span<const Entrant> rows) {
  for (const Entrant& entrant : rows) {
    const Row& row = *entrant.row;
    if (row.time) devices_.at(row.backend).gauge.observe(row.time->rounds.at(0));
  }
  std::vector<double> spent(rows.size());
  std::vector<std::size_t> rounds(rows.size(), 1);
  take_turns(rows, [&](std::size_t i) {
    // Only a very slow row may stop short of least_rounds.
    const bool is_spent = rounds[i] >= least_rounds
                              ? spent[i] >= rule_.budget_seconds
                              : rounds[i] >= fewest_rounds && spent[i] >= 20 * rule_.budget_seconds;
    if (is_spent || is_tight(*rows[i].row)) return false;
    const double start = clock_();
    add_round(rows[i]);
    spent[i] += clock_() - start;
    ++rounds[i];
    return true;
  });
  for (const Entrant& entrant : rows) conclude(*entrant.row);
}

std::size_t Turns::calm_rounds(const Row& row) const {
  return row.time ? devices_.at(row.backend).gauge.calm_rounds(*row.time) : 0;
}

bool Turns::lacks_calm(const Row& row) const {
  return row.time && calm_rounds(row) < std::min(least_rounds, row.time->rounds.size());
}

void Turns::recall(const std::string& backend, const Timing& earlier) {
  for (const Round& round : earlier.rounds) devices_.at(backend).gauge.observe(round);
}

void Turns::add_calm_rounds(std::span<const Entrant> rows, std::size_t more, double deadline) {
  std::vector<std::size_t> goals;
  goals.reserve(rows.size());
  for (const Entrant& entrant : rows)
    goals.push_back(std::max(calm_rounds(*entrant.row) + more, least_rounds));
  std::size_t taken = 0;
  take_turns(rows, [&](std::size_t i) {
    if (calm_rounds(*rows[i].row) >= goals[i] || (taken++ >= rows.size() && clock_() > deadline))
      return false;
    add_round(rows[i]);
    return true;
  });
  for (const Entrant& entrant : rows) conclude(*entrant.row);
}

void Turns::spread_calm_rounds(std::span<const Entrant> rows, std::size_t more, double deadline) {
  constexpr std::size_t burst = 2;
  for (std::size_t left = (more + burst - 1) / burst; left > 0; --left) {
    const double now = clock_();
    const double end = now + (deadline - now) / static_cast<double>(left);
    add_calm_rounds(rows, burst, std::midpoint(now, end));
    if (left > 1) rest_(end - clock_());
  }
}

}  // namespace vkdrift
