#include "cmd/judge/regression.hpp"
#include <random>
#include "cmd/report/phrases.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/rows.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

/// Of the one row, with a "!" if it fails the gate.
std::string verdict(const Row& before, const Row& after, const GateRules& rules = {}) {
  const Results old = results_with({before});
  const Results now = results_with({after});
  const Comparison comparison = compare_results(old, now, rules);
  return verdict_words(comparison.rows.at(0)) + (comparison.fails() ? "!" : "");
}

Row timed(double ns, double calibration_ns = 1000) {
  return made_up_row("c", "v", ns, calibration_ns);
}

template <typename Change>
Row with_drift(Change change) {
  Row row = timed(100);
  row.time.reset();
  if (row.drift) change(*row.drift);
  return row;
}

TEST_CASE("a change of time counts only beyond the threshold") {
  CHECK(verdict(timed(100), timed(103)) == "slower!");
  CHECK(verdict(timed(100), timed(97)) == "faster");
  CHECK(verdict(timed(100), timed(101.5)) == "same");
  CHECK(verdict(timed(100), timed(103), {.time_threshold = 0.05}) == "same");
}

TEST_CASE("a slower machine is not slower code, and a faster one hides nothing") {
  CHECK(verdict(timed(100), timed(150, 1500)) == "same");
  CHECK(verdict(timed(100), timed(130, 1500)) == "inconclusive");
  CHECK(verdict(timed(100), timed(225, 1500)) == "slower!");
  CHECK(verdict(timed(100, 1500), timed(100)) == "inconclusive");
}

/// So many rounds, each of this time beside this calibration.
struct Period {
  std::size_t rounds;
  double ns;
  double calibration_ns;
};

Row with_periods(const std::vector<Period>& periods, std::size_t dropped = 0) {
  Timing time{.median_ns = periods.back().ns, .rounds_dropped = dropped};
  for (const Period& period : periods) {
    time.rounds.insert(time.rounds.end(), period.rounds, {4, period.calibration_ns});
    time.samples_ns.insert(time.samples_ns.end(), 4 * period.rounds, period.ns);
  }
  Row row = timed(100);
  row.time = time;
  return row;
}

bool fails_on_a_processor(const std::vector<Row>& before, const std::vector<Row>& after) {
  Results old = results_with(before);
  Results now = results_with(after);
  old.origins[0].devices[0].type = now.origins[0].devices[0].type = "cpu";
  return compare_results(old, now, {}).fails();
}

TEST_CASE("on a processor, a long wait for quiet rounds hides no slowdown") {
  CHECK(fails_on_a_processor({timed(100)}, {with_periods({{6, 150, 1000}, {18, 180, 1300}}, 200)}));
  CHECK(fails_on_a_processor({timed(100)}, {with_periods({{6, 150, 1000}, {66, 180, 1300}}, 600)}));
  CHECK(
      !fails_on_a_processor({timed(100)}, {with_periods({{6, 100, 1000}, {66, 150, 1300}}, 600)}));
}

TEST_CASE("a suspect that found quiet moments gets no allowance from rows that found none") {
  std::vector before{timed(100)};
  std::vector after{with_periods({{24, 150, 1000}}, 100)};
  for (int i = 0; i < 10; ++i) {
    before.push_back(made_up_row(std::to_string(i), "v", 100));
    after.push_back(made_up_row(std::to_string(i), "v", 130, 1300));
  }
  CHECK(fails_on_a_processor(before, after));
}

TEST_CASE("on a processor, a row must stand clear of how the others scatter, and of the machine") {
  const auto fails = [](const Period& suspect) {
    std::vector before{with_periods({{8, 100, 1000}})};
    std::vector after{with_periods({suspect}, 200)};
    for (int i = 0; i < 11; ++i) {
      before.push_back(made_up_row(std::to_string(i), "v", 100));
      after.push_back(made_up_row(std::to_string(i), "v", 95 + i));
    }
    return fails_on_a_processor(before, after);
  };
  CHECK(!fails({24, 135, 1000}));
  CHECK(fails({24, 150, 1000}));
  CHECK(!fails({24, 170, 1180}));
  CHECK(fails({24, 220, 1180}));
}

TEST_CASE("paired times show a small slowdown through noise that is ten times as large") {
  std::mt19937 dice(1);
  const auto verdict_for = [&](double slowdown, std::size_t pairs) {
    Timing before{
        .median_ns = 100, .rounds = std::vector(pairs / 4, Round{4, 1000}), .is_paired = true};
    Timing after = before;
    const auto noise = [&](double size) {
      return 1 + size * static_cast<double>(dice()) * 0x1p-32;
    };
    for (std::size_t i = 0; i < pairs; ++i) {
      const double moment = 100 * noise(0.4);
      before.samples_ns.push_back(moment * noise(0.02));
      after.samples_ns.push_back(moment * noise(0.02) * slowdown);
    }
    Row old = timed(100);
    Row now = old;
    old.time = before;
    now.time = after;
    return verdict(old, now);
  };
  for (int trial = 0; trial < 20; ++trial) {
    CHECK(verdict_for(1.04, 60) == "slower!");
    CHECK(verdict_for(1, 60) == "same");
  }
  CHECK(verdict_for(0.96, 60) == "faster");
  CHECK(verdict_for(2, 24) == "inconclusive");
}

TEST_CASE("a known failure that gains a kind is a regression") {
  Row known = with_drift([](Drift& drift) { drift.mismatches = 3; });
  known.status = Status::known_failure;

  Row straying = known;
  straying.faults = {"it writes outside"};
  CHECK(verdict(known, known) == "");
  CHECK(verdict(known, straying) == "drift grew!");
  CHECK(verdict(straying, known) == "");
}

TEST_CASE("few samples, or rounds that disagree, are inconclusive") {
  Row few = timed(150);
  few.time = Timing{.median_ns = 150, .samples_ns = {150}};
  CHECK(verdict(timed(100), few) == "inconclusive");

  Timing uneven{.median_ns = 110, .rounds = std::vector(4, Round{100, 1000})};
  for (const double ns : {98, 105, 115, 125})
    uneven.samples_ns.insert(uneven.samples_ns.end(), 100, ns);
  few.time = uneven;
  CHECK(verdict(timed(100), few) == "inconclusive");
}

TEST_CASE("runs that scatter more than their samples raise no alarm, and hide no real slowdown") {
  std::mt19937 dice(1);
  const auto run = [&](double first_row) {
    std::vector<Row> rows;
    for (int i = 0; i < 200; ++i) {
      double noise = -6;
      for (int term = 0; term < 12; ++term) noise += static_cast<double>(dice()) * 0x1p-32;
      rows.push_back(
          made_up_row(std::to_string(i), "v", (i == 0 ? first_row : 100) * std::exp(0.03 * noise)));
    }
    return results_with(rows);
  };
  for (int trial = 0; trial < 20; ++trial) {
    const Results before = run(100);
    const Results after = run(150);
    const Comparison comparison = compare_results(before, after, {});
    CHECK(comparison.rows[0].is(Pace::slower));
    CHECK(std::none_of(comparison.rows.begin() + 1, comparison.rows.end(),
                       [](const RowChange& row) { return row.fails; }));
  }
}

TEST_CASE("a slowdown of every row is caught") {
  std::vector<Row> fast;
  std::vector<Row> slow;
  for (int i = 0; i < 50; ++i) {
    fast.push_back(made_up_row(std::to_string(i), "v", 100));
    slow.push_back(made_up_row(std::to_string(i), "v", 120));
  }
  const Results before = results_with(fast);
  const Results after = results_with(slow);
  CHECK(change_counts(compare_results(before, after, {})) == "50 slower");
}

TEST_CASE("drift that grew is a regression inside its bound") {
  const Row before = with_drift([](Drift&) {});
  CHECK(verdict(before, with_drift([](Drift& drift) { drift.max_ulp = 2; })) == "drift grew!");
  CHECK(verdict(before, with_drift([](Drift& drift) { drift.rms *= 1.2; })) == "drift grew!");
  CHECK(verdict(before, with_drift([](Drift& drift) { drift.rms *= 1.2; }),
                {.drift_threshold = 0.5}) == "");
  CHECK(verdict(before, with_drift([](Drift& drift) { drift.max_ulp = 0.5; })) == "");
  CHECK(verdict(with_drift([](Drift& drift) { drift.max_ulp = 0; }), before) == "drift grew!");

  Row reseeded = with_drift([](Drift& drift) { drift.max_ulp = 2; });
  reseeded.inputs[0].hash = "other";
  CHECK(verdict(before, reseeded) == "");
  reseeded.status = Status::fail;
  CHECK(verdict(before, reseeded) == "drift grew!");
}

TEST_CASE("an order-dependent row may vary as it does by itself, and no more") {
  const auto varying = [](double scale, std::size_t inexact) {
    return with_drift([=](Drift& drift) {
      drift.max_ulp = 100 * scale * scale;
      drift.ulp_histogram = {10000 - inexact, inexact};
      drift.range = DriftRange{{1e-7 * scale, 2e-7 * scale}, {3e-8 * scale, 3.2e-8 * scale}};
    });
  };
  CHECK(verdict(varying(1, 5000), varying(1.3, 5000)) == "");
  CHECK(verdict(varying(1, 5000), varying(2, 5000)) == "drift grew!");
  CHECK(verdict(varying(1, 2), varying(20, 2)) == "");
}

TEST_CASE("lost coverage fails unless it is allowed") {
  Row skipped = made_up_row("b", "v", 1);
  skipped.status = Status::skipped;
  const Results before = results_with({made_up_row("a", "v", 1), made_up_row("b", "v", 1)});
  const Results after = results_with({skipped, made_up_row("c", "v", 1)});
  const Comparison comparison = compare_results(before, after, {});
  CHECK(change_counts(comparison) == "1 new, 1 missing, 1 newly skipped");
  CHECK((comparison.rows[0].fails && !comparison.rows[1].fails && comparison.rows[2].fails));
  CHECK(!compare_results(before, after, {.allow_missing = true}).fails());
}

TEST_CASE(
    "between devices drift is gated and time is not, and a matrix pairs each device with itself") {
  Row elsewhere = timed(900);
  elsewhere.device = "phone";
  const Results one = results_with({timed(100)});
  const Results other = results_with({elsewhere});
  CHECK(!compare_results(one, other, {}).fails());
  CHECK_CONTAINS(compare_results(one, other, {}).caveats.at(0),
                 "times are not gated between different devices: gpu, and now phone");

  const Results both = results_with({timed(100), elsewhere});
  const Results swapped = results_with({elsewhere, timed(100)});
  CHECK(change_counts(compare_results(both, swapped, {})) == "2 same");
  CHECK(change_counts(compare_results(both, other, {})) == "1 same, 1 missing");

  elsewhere.drift = with_drift([](Drift& drift) { drift.max_ulp = 4; }).drift;
  CHECK(verdict(timed(100), elsewhere) == "drift grew!");
}

TEST_CASE("a software driver on another processor is another device") {
  Results before = results_with({timed(100)});
  before.origins[0].devices[0].type = "cpu";
  Results after = before;
  after.rows = {timed(200)};
  CHECK(compare_results(before, after, {}).fails());
  after.origins[0].threads = 64;
  CHECK(!compare_results(before, after, {}).fails());
}

TEST_CASE("a device that joins a matrix is held to the drift of the baseline's") {
  Row joining = with_drift([](Drift& drift) { drift.max_ulp = 4; });
  joining.device = "phone";
  const Results one = results_with({timed(100)});
  const Results both = results_with({timed(100), joining});
  CHECK(change_counts(compare_results(one, both, {})) == "1 same, 1 with more drift");
}

TEST_CASE("what the gate could not compare is not called unchanged") {
  const Results now = results_with({with_drift([](Drift&) {})});
  Results reseeded = now;
  reseeded.origins[0].seed = 1;
  reseeded.rows[0].costs.reset();
  CHECK(change_counts(compare_results(reseeded, now, {})) == "1 with drift not compared");

  Results broken = now;
  broken.rows[0].status = Status::error;
  broken.rows[0].drift.reset();
  CHECK(change_counts(compare_results(broken, now, {})) ==
        "1 with drift not compared, too little was compared");

  Results cut = results_with({});
  cut.origins[0].interrupted = true;
  const Comparison comparison = compare_results(cut, now, {});
  CHECK_CONTAINS(comparison.caveats.at(0), "interrupted");
  CHECK(comparison.fails());
  CHECK_CONTAINS(compare_results(cut, now, {.allow_missing = true}).caveats.at(1),
                 "nothing was gated");
}

TEST_CASE("a row that is far slower is listed, though the timer's floor leaves it inconclusive") {
  Row slow = timed(300);
  if (slow.time) slow.time->floor_ns = 1e4;
  const Results old = results_with({timed(100)});
  const Results now = results_with({slow});
  const Comparison comparison = compare_results(old, now, {});
  CHECK(verdict_words(*notable_changes(comparison).at(0)) == "inconclusive");
}

}  // namespace
}  // namespace vkdrift::test
