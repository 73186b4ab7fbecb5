#include "cmd/diagnose/tune.hpp"
#include <cmath>
#include <set>
#include "cmd/diagnose/search.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::int64_t number(const Params& params, const char* name) {
  return std::get<std::int64_t>(params.at(name));
}

TEST_CASE(
    "the search finds the floor of a valley in a tenth of the points, and offers each point once") {
  std::vector<Params> grid{{}};
  for (const char* name : {"x", "y", "z"}) grid = with_each(grid, name, {0, 1, 2, 3, 4, 5, 6, 7});
  std::vector<SearchPoint> points;
  points.reserve(grid.size());
  for (const Params& params : grid) points.push_back({"only", params});
  Search search(points);
  std::set<std::size_t> offered;
  std::size_t found_after = 0;
  while (const auto point = search.next()) {
    CHECK(offered.insert(*point).second);
    const Params& at = grid[*point];
    const double cost = 9 + std::pow(number(at, "x") - 6, 2) +
                        std::pow(number(at, "x") - number(at, "y") - 4, 2) +
                        std::pow(number(at, "z") - 1, 2);
    if (cost == 9) found_after = offered.size();
    search.report(*point, cost);
  }
  CHECK(offered.size() == grid.size());
  CHECK(found_after <= grid.size() / 10);
}

std::vector<Case> sum_with(std::string_view variants) {
  return load_config(config_of(
      R"("op": "sum", "backends": ["vulkan"], "inputs": {"x": {"dtype": "f32", "shape": [9], "fill": 1}}, "variants": )" +
      std::string(variants)));
}

TEST_CASE("a built-in variant gets ranges for what its config leaves open") {
  CHECK(candidates_of(sum_with(R"("tree")"), {}).size() == 7 * 7);
  CHECK(candidates_of(sum_with(R"({"name": "tree", "params": {"vectors": 3}})"), {}).size() == 7);
  CHECK(candidates_of(sum_with(R"({"name": "tree", "params": {"vectors": [3, 5]}})"), {}).size() ==
        2);
}

TEST_CASE(
    "only a candidate that passes again in the final wins, and the finalists are interleaved") {
  const auto cases =
      sum_with(R"({"name": "staged", "params": {"workgroup_size": [1, 2, 3, 4, 5, 6, 7, 8]}})");
  const std::vector<Trial> trials = candidates_of(cases, {});
  std::vector<std::size_t> final_turns;
  // Each is slower than the last. The first is wrong, the second only now and then, and the last is
  // exact.
  const auto evaluate = [&](std::size_t trial, const Effort& effort, double /*timeout_seconds*/) {
    if (effort.clock == Effort::Clock::round) final_turns.push_back(trial);
    Row row = blank_row(trials[trial], "device");
    const double time = 100 + static_cast<double>(trial);
    row.time = Timing{.median_ns = time, .samples_ns = {time}, .rounds = {{1, 1}}};
    row.drift = Drift{.rms = trial == 7 ? 0.0 : 1.0};
    row.status = trial == 0 || (trial == 1 && !final_turns.empty()) ? Status::fail : Status::pass;
    return row;
  };
  const Tuning tuning = tune(trials, candidate_sets_of(trials).at(0), {{.backend = "vulkan"}},
                             {.budget_seconds = 1e9}, evaluate);
  CHECK(tuning.tried.size() == 8);
  REQUIRE(tuning.winner() != nullptr);
  CHECK(number(tuning.winner()->params, "workgroup_size") == 3);
  CHECK(required(tuning.winner()->time).samples_ns.size() == 6);
  final_turns.resize(13);
  CHECK(final_turns == std::vector<std::size_t>{1, 2, 3, 4, 7, 7, 4, 3, 2, 2, 3, 4, 7});
}

TEST_CASE("a quick estimate drops a slow candidate unchecked") {
  const auto cases = sum_with(R"("staged")");

  const Row row = Evaluator(pool())
                      .evaluate(expand_trials(cases, {}).at(0), backend(BackendKind::vulkan),
                                {.clock = Effort::Clock::glance, .cutoff_ns = -1})
                      .row;
  CHECK((row.status == Status::skipped && row.time && !row.drift));
}

}  // namespace
}  // namespace vkdrift::test
