#include "cmd/engine/interleaver.hpp"
#include <algorithm>
#include "cmd/measure/rounds.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

/// Rows on a machine whose every round takes 10 ms, and reads what `model` says.
struct Simulation {
  struct Reading {
    double ns = 100;
    double calibration_ns = 1;
  };

  void sample(std::size_t count) {
    rows.reserve(count);
    for (std::size_t i = 0; i < count; ++i) timed_rows.push_back({i, &rows.emplace_back(round(i))});
    interleaver.sample(timed_rows);
  }

  Row round(std::size_t trial) {
    const Reading reading = model(trial);
    order.push_back(trial);
    if (reading.ns < 0) return {.status = Status::error, .reason = "device lost"};
    return {.backend = "cpu",
            .status = Status::pass,
            .time = Timing{.median_ns = reading.ns,
                           .samples_ns = {reading.ns},
                           .rounds = {{1, reading.calibration_ns}}}};
  }

  [[nodiscard]] double now() const { return 0.01 * static_cast<double>(order.size()); }
  [[nodiscard]] const Timing& time(std::size_t row) const { return required(rows.at(row).time); }
  [[nodiscard]] bool has(TimeFlag flag) const {
    return std::count(time(0).flags.begin(), time(0).flags.end(), flag) == 1;
  }

  std::function<Reading(std::size_t trial)> model = [](std::size_t) { return Reading{}; };
  std::vector<std::size_t> order;

  std::vector<Row> rows;
  std::vector<TimedRow> timed_rows;
  Interleaver interleaver{[this](std::size_t trial, const Effort&) { return round(trial); },
                          {{.backend = "cpu"}},
                          {.budget_seconds = 0.195},
                          [this] { return now(); }};
};

TEST_CASE_FIXTURE(Simulation,
                  "rows are interleaved until each is tight or out of budget, and say which") {
  model = [&](std::size_t trial) {
    return Reading{trial == 1 ? 100.0 + static_cast<double>(order.size() * 37 % 50) : 100};
  };
  sample(3);
  CHECK(std::vector(order.begin(), order.begin() + 9) ==
        std::vector<std::size_t>{0, 1, 2, 2, 1, 0, 0, 1, 2});
  CHECK((time(0).stopped == Stop::tight && time(0).rounds.size() == least_rounds));
  CHECK((time(1).stopped == Stop::budget && time(1).rounds.size() == 21));
  CHECK(time(0).flags.empty());
}

TEST_CASE_FIXTURE(Simulation, "rounds from a busy machine are dropped") {
  model = [&](std::size_t) { return order.size() % 3 == 0 ? Reading{} : Reading{190, 2}; };
  sample(1);
  CHECK(time(0).samples_ns == std::vector<double>(least_rounds, 100));
  CHECK(time(0).rounds_dropped == 10);
}

TEST_CASE_FIXTURE(Simulation,
                  "a row that met only a busy machine says so, until it gets quiet rounds") {
  bool is_busy = true;
  model = [&](std::size_t trial) { return trial == 0 && is_busy ? Reading{190, 2} : Reading{}; };
  sample(2);
  CHECK((has(TimeFlag::busy_machine) && interleaver.lacks_quiet_rounds(rows[0]) &&
         !interleaver.lacks_quiet_rounds(rows[1])));
  interleaver.add_quiet_rounds(timed_rows, 4, 1);
  CHECK(has(TimeFlag::busy_machine));
  is_busy = false;
  interleaver.add_quiet_rounds(timed_rows, 4, 9);
  CHECK((!has(TimeFlag::busy_machine) && time(0).median_ns == 100));
}

TEST_CASE_FIXTURE(Simulation, "a time that creeps is flagged") {
  model = [&](std::size_t) { return Reading{100.0 + 3 * static_cast<double>(order.size())}; };
  sample(1);
  CHECK(has(TimeFlag::drifted));
}

TEST_CASE_FIXTURE(Simulation, "a round that breaks costs its own row") {
  model = [&](std::size_t trial) { return Reading{trial == 0 && order.size() > 4 ? -1.0 : 100}; };
  sample(2);
  CHECK((rows[0].status == Status::error && rows[0].reason == "device lost" && !rows[0].time));
  CHECK(time(1).stopped == Stop::tight);
}

}  // namespace
}  // namespace vkdrift::test
