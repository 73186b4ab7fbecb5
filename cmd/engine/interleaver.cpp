#include "cmd/engine/interleaver.hpp"

#include <algorithm>
#include <numeric>

namespace vkdrift {

namespace {

/// Offers `visit` each timed row, forwards and then backwards, until it has declined all.
void interleave(std::span<const TimedRow> rows, const std::function<bool(std::size_t)>& visit) {
  bool any_took = true;
  for (std::size_t round = 1; any_took; ++round) {
    any_took = false;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::size_t next = round % 2 == 0 ? i : rows.size() - 1 - i;
      if (rows[next].row->time && visit(next)) any_took = true;
    }
  }
}

}  // namespace

Interleaver::Interleaver(Evaluate evaluate, const std::vector<DeviceRecord>& devices,
                         SamplingRule rule, Clock clock)
    : evaluate_(std::move(evaluate)), rule_(rule), clock_(std::move(clock)) {
  for (const DeviceRecord& device : devices) {
    const bool is_noisy = is_processor(device);
    devices_.emplace(device.backend,
                     Device{NoiseGauge(is_noisy), rule.target.value_or(is_noisy ? 0.03 : 0.005)});
  }
}

void Interleaver::add_round(const TimedRow& timed) {
  Row& row = *timed.row;
  if (!row.time) return;
  const Row later =
      evaluate_(timed.trial, {.clock = Effort::Clock::round, .runs = 0, .batch = row.time->batch});
  if (later.status == Status::error || !later.time) {
    row.set_error(later.reason);
    row.time.reset();
    return;
  }
  devices_.at(row.backend).gauge.observe(later.time->rounds.at(0));
  add_rounds(*row.time, *later.time);
}

bool Interleaver::is_tight(const Row& row) const {
  const Device& device = devices_.at(row.backend);
  Timing quiet = row.time.value_or(Timing{});
  if (device.gauge.quiet_rounds(quiet) < least_rounds) return false;
  device.gauge.drop_noisy_rounds(quiet);
  return relative_spread(quiet) <= device.target;
}

void Interleaver::set_summary(Row& row) const {
  if (!row.time) return;
  devices_.at(row.backend).gauge.drop_noisy_rounds(*row.time);
  row.time->stopped = is_tight(row) ? Stop::tight : Stop::budget;
  set_flag(*row.time, TimeFlag::drifted, has_drifted(*row.time));
}

void Interleaver::sample(std::span<const TimedRow> rows) {
  for (const TimedRow& timed : rows) {
    const Row& row = *timed.row;
    if (row.time) devices_.at(row.backend).gauge.observe(row.time->rounds.at(0));
  }
  std::vector<double> spent(rows.size());
  std::vector<std::size_t> rounds(rows.size(), 1);
  interleave(rows, [&](std::size_t i) {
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
  for (const TimedRow& timed : rows) set_summary(*timed.row);
}

std::size_t Interleaver::quiet_rounds(const Row& row) const {
  return row.time ? devices_.at(row.backend).gauge.quiet_rounds(*row.time) : 0;
}

bool Interleaver::lacks_quiet_rounds(const Row& row) const {
  return row.time && quiet_rounds(row) < std::min(least_rounds, row.time->rounds.size());
}

void Interleaver::add_quiet_rounds(std::span<const TimedRow> rows, std::size_t more,
                                   double deadline) {
  const auto goals = transformed(rows, [&](const TimedRow& timed) {
    return std::max(quiet_rounds(*timed.row) + more, least_rounds);
  });
  std::size_t taken = 0;
  interleave(rows, [&](std::size_t i) {
    if (quiet_rounds(*rows[i].row) >= goals[i] || (taken++ >= rows.size() && clock_() > deadline))
      return false;
    add_round(rows[i]);
    return true;
  });
  for (const TimedRow& timed : rows) set_summary(*timed.row);
}

}  // namespace vkdrift
