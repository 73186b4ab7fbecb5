#include "cmd/measure/sampler.hpp"

#include <numeric>
#include <stdexcept>

#include "cmd/measure/statistics.hpp"
#include "cmd/measure/warm_up.hpp"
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

TEST_CASE("a short kernel is batched until the timer's floor hardly shows") {
  const Samples samples =
      take_samples([](std::size_t repeats) { return 4e-6 + 2e-6 * static_cast<double>(repeats); });
  CHECK(samples.batch > 200);
  CHECK(samples.ns_per_run.size() == 31);
  CHECK(std::abs(samples.ns_per_run[0] - 2000) < 20);
}

TEST_CASE("a slow first run is no sample, and a long kernel gets few") {
  int calls = 0;
  const Samples samples = take_samples([&](std::size_t) { return calls++ == 0 ? 5.0 : 0.25; });
  CHECK(samples.batch == 1);
  CHECK(samples.ns_per_run == std::vector<double>(7, 0.25e9));
}

TEST_CASE(
    "a GPU that may have idled is loaded until its clock is up, and one that is busy is not") {
  using std::chrono::milliseconds;
  WarmUpPolicy policy;
  const std::chrono::steady_clock::time_point start;
  double busy = 0;
  const auto slow_at_first = [&](std::size_t repeats) {
    const double seconds = static_cast<double>(repeats) * (busy < 0.3 ? 0x1p-12 : 0x1p-13);
    busy += seconds;
    return seconds;
  };
  CHECK(take_samples(slow_at_first, policy.seconds_at(start)).ns_per_run[0] == 0x1p-13 * 1e9);
  CHECK(policy.seconds_at(start + milliseconds(900)) == short_warm_up_seconds);
  CHECK(policy.seconds_at(start + milliseconds(2000)) > 0.3);
}

TEST_CASE("a timer that reads zero still ends") {
  CHECK(take_samples([](std::size_t) { return 0.0; }).ns_per_run.size() == 31);
}

TEST_CASE("a failure while sampling reaches the caller, and the next row is sampled as usual") {
  int calls = 0;
  const auto failing = [&](std::size_t) {
    return ++calls < 4 ? 1.0 : throw std::runtime_error("device lost");
  };
  CHECK_THROWS_WITH(take_samples(failing), "device lost");
  CHECK(calls == 4);
  CHECK(take_samples([](std::size_t) { return 1.0; }).ns_per_run.size() == 7);
}

}  // namespace
}  // namespace vkdrift::test
