#include "cmd/measure/sampler.hpp"
#include <numeric>
#include "cmd/measure/statistics.hpp"
#include "cmd/measure/warm_up.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

// The clocks here are formulas, so nothing depends on how fast the tests run.

TEST_CASE("the median's interval is that of the binomial tables") {
  const auto estimate = [](std::size_t count) {
    std::vector<double> samples(count);
    std::iota(samples.rbegin(), samples.rend(), 1);
    return estimate_median(samples);
  };
  CHECK(estimate(1).interval == std::array<double, 2>{1, 1});
  CHECK(estimate(7).interval == std::array<double, 2>{1, 7});
  CHECK(estimate(10).interval == std::array<double, 2>{2, 9});
  CHECK(estimate(31).interval == std::array<double, 2>{10, 22});
  CHECK(estimate(100).interval == std::array<double, 2>{40, 61});
  CHECK(estimate(10).median == 5.5);
  CHECK(estimate(31).median == 16);
}

std::vector<double> samples_of(const TimedWork& work) { return take_samples(work, warm_up(work)); }

TEST_CASE("a short kernel is batched until the timer's floor hardly shows") {
  const TimedWork work = [](std::size_t repeats) {
    return 4e-6 + 2e-6 * static_cast<double>(repeats);
  };
  CHECK(warm_up(work).batch == 256);
  CHECK(samples_of(work).size() == 5);
  CHECK(std::abs(samples_of(work)[0] - 2000) < 20);
}

TEST_CASE("a slow first run is no sample, and a long kernel gets few") {
  int calls = 0;
  CHECK(samples_of([&](std::size_t) { return calls++ == 0 ? 5.0 : 0.25; }) ==
        std::vector<double>(3, 0.25e9));
}

TEST_CASE("a GPU is loaded at first and when its clock has dropped, but not without end") {
  using std::chrono::seconds;
  WarmUpPolicy policy;
  const std::chrono::steady_clock::time_point start;
  CHECK(policy.needs_load(200, start));
  CHECK(!policy.needs_load(100, start + seconds(1)));
  CHECK(!policy.needs_load(101, start + seconds(5)));
  CHECK(policy.needs_load(150, start + seconds(6)));
  CHECK(!policy.needs_load(150, start + seconds(7)));
}

TEST_CASE("a timer that reads zero still ends") {
  CHECK(samples_of([](std::size_t) { return 0.0; }).size() == 5);
}

TEST_CASE("a failure while sampling reaches the caller, and the next row is sampled as usual") {
  int calls = 0;
  const auto failing = [&](std::size_t) {
    return ++calls < 4 ? 1.0 : throw std::runtime_error("device lost");
  };
  CHECK_THROWS_WITH(take_samples(failing, {.samples = 7}), "device lost");
  CHECK(calls == 4);
  CHECK(take_samples([](std::size_t) { return 1.0; }, {.samples = 7}).size() == 7);
}

}  // namespace
}  // namespace vkdrift::test
