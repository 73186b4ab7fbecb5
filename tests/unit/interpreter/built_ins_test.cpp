#include "kernels/ops/catalog.hpp"
#include "tests/support/inspecting.hpp"
#include "tests/support/random_cases.hpp"

namespace vkdrift::test {

namespace {

TEST_CASE("every variant inspects clean on random cases, at every subgroup size") {
  Interpreter interpreter(pool());
  std::uint64_t seed = std::stoull(environment("VKDRIFT_TEST_SEED", "0")) * 1000000;
  for (std::size_t i = 0; i < catalog().size(); i += ceil_div(100, draws(100)), seed += 10001) {
    const std::string members = random_case(catalog()[i], seed);
    INFO(members.substr(0, 600));
    const std::vector<Case> cases = load_config(config_of(members));
    Evaluator evaluator(pool());
    const Selection selection{
        .backends = {"vulkan"},
        .precisions = {std::string(all_precisions[seed % all_precisions.size()].name)}};
    for (const Trial& trial : expand_trials(cases, selection))
      check_passes(evaluator.evaluate(trial, interpreter).row);
  }
}

}  // namespace

}  // namespace vkdrift::test
