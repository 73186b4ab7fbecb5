#include <set>
#include "cmd/engine/trial.hpp"
#include "cmd/results/json.hpp"
#include "cmd/results/merge.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"
#include "tests/support/tool.hpp"

namespace vkdrift::test {
namespace {

struct Sharded : Workspace {
  Sharded() {
    write("my config.json",
          config_of(R"("op": "add", "sweep": {"n": [4, 16, 100]}, "backends": ["cpu"], "inputs": {
        "a": {"dtype": "f32", "shape": ["n"], "random": {}}, "b": {"dtype": "f32", "shape": ["n"], "random": {}}})"));
    REQUIRE(shell(R"(vkdrift run 'my config.json' --no-timing --json all.json && mkdir parts &&
        for i in 1 2 3 4; do vkdrift run 'my config.json' --no-timing --shard $i/4 --json parts/$i.json --save-outputs outputs || exit; done)")
                .exit_code == 0);
  }

  [[nodiscard]] Results load(const std::string& file) const {
    return results_from_json(read_file(path() / file));
  }
};

TEST_CASE("shards are even, and together hold each row once") {
  const auto cases = load_config(config_of(
      R"("op": "sum", "sweep": {"n": [1, 2, 3, 4, 5, 6, 7]}, "inputs": {"x": {"dtype": "f32", "shape": ["n"], "fill": 1}})"));
  const std::vector<Trial> trials = expand_trials(cases, every_precision);
  for (const std::size_t count : {1, 2, 5, 13, 100}) {
    std::multiset<std::size_t> all;
    for (std::size_t index = 1; index <= count; ++index) {
      const std::vector<std::size_t> places = shard_of(trials, index, count);
      CHECK(places.size() - trials.size() / count <= 1);
      all.insert(places.begin(), places.end());
    }
    CHECK(
        (all.size() == trials.size() && std::set(all.begin(), all.end()).size() == trials.size()));
  }
}

TEST_CASE_FIXTURE(Sharded,
                  "merged shards are the whole run, and their saved outputs are still found") {
  REQUIRE(
      shell("vkdrift merge parts/*.json --json merged.json && vkdrift compare all.json merged.json")
          .exit_code == 0);
  const Results merged = load("merged.json");
  CHECK((merged.rows.size() == 9 && merged.origins.size() == 4));
  std::set<std::string> outputs;
  for (const Row& row : merged.rows) {
    CHECK(std::filesystem::exists(path() / row.output_file));
    outputs.insert(row.output_file);
  }
  CHECK(outputs.size() == 9);
  CHECK(shell("vkdrift run 'my config.json' --no-timing --shard 2/4 --baseline merged.json")
            .exit_code == 0);
}

TEST_CASE_FIXTURE(Sharded,
                  "a missing, repeated or foreign shard is named, and nothing is written") {
  const Finished bad =
      shell("vkdrift merge parts/1.json parts/2.json parts/2.json parts/4.json --json merged.json");
  CHECK(bad.exit_code == 2);
  CHECK_CONTAINS(bad.err, "shard 2/4 is repeated");
  CHECK_CONTAINS(bad.err, "shard 3/4 is missing");
  CHECK(!std::filesystem::exists(path() / "merged.json"));
  CHECK_CONTAINS(shell("vkdrift run 'my config.json' --no-timing --seed 1 --shard 3/4 --json "
                       "3.json; vkdrift merge parts/[124].json 3.json")
                     .err,
                 "differ in their configs, shaders, flags or seed");
  CHECK(shell("vkdrift merge parts/[12].json --allow-missing --json half.json && vkdrift merge "
              "half.json parts/[34].json")
            .exit_code == 0);
}

TEST_CASE_FIXTURE(
    Sharded, "devices merge into a matrix, with the rows of the processor that they share once") {
  REQUIRE(shell("vkdrift run 'my config.json' --no-timing --backend vulkan,cpu --json one.json")
              .exit_code == 0);
  Results other = load("one.json");
  other.origins[0].devices[0].name = "phone";
  for (Row& row : other.rows) {
    if (row.backend == "vulkan") row.device = "phone";
  }
  write("other.json", results_to_json(other));
  const Finished merge =
      shell("vkdrift merge one.json other.json --json both.json --markdown m.md");
  CHECK(load("both.json").rows.size() == 27);
  CHECK_CONTAINS(merge.out, "  phone\n");
  CHECK_CONTAINS(read_file(path() / "m.md"), "By device");
  CHECK(shell("vkdrift run 'my config.json' --no-timing --backend vulkan,cpu --baseline both.json")
            .exit_code == 0);
  CHECK_CONTAINS(shell("vkdrift compare both.json one.json").out, "9 missing");
}

TEST_CASE_FIXTURE(Sharded, "the GNU parallel recipe gates a run") {
  const std::string recipe = R"(HOME=$PWD sh "$PROJECT/docs/ci/parallel.sh" 3 )";
  const Finished same = shell(recipe + "all.json 'my config.json'");
  CHECK_MESSAGE(same.exit_code == 0, same.out, same.err);
  CHECK((load("results.json").rows.size() == 9 && load("results.json").origins.size() == 3));
  CHECK(std::filesystem::exists(path() / "report.html"));
  const Finished fewer = shell(recipe + "all.json 'my config.json' --variant vec4 --no-timing");
  CHECK(fewer.exit_code == 1);
  CHECK_CONTAINS(fewer.out, "6 missing");
}

}  // namespace
}  // namespace vkdrift::test
