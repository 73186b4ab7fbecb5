#include <cmath>
#include <numeric>
#include "cmd/measure/statistics.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

TEST_CASE("a median's interval has the critical values of the sign test's tables") {
  const auto dropped = [](std::size_t count, double tail) {
    std::vector<double> values(count);
    std::iota(values.begin(), values.end(), 0);
    return estimate_median(values, tail).interval[0];
  };
  CHECK(dropped(10, 0.025) == 1);
  CHECK(dropped(20, 0.025) == 5);
  CHECK(dropped(20, 0.005) == 3);
  CHECK(dropped(100, 0.005) == 36);
  CHECK(dropped(3, 0.001) == 0);
}

TEST_CASE("the robust deviation is that of a normal sample, with a third of it far away too") {
  std::vector<double> values(300);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = normal_quantile((static_cast<double>(i) + 0.5) / 300);
  CHECK(robust_deviation(values) == doctest::Approx(1).epsilon(0.02));
  for (std::size_t i = 0; i < values.size(); i += 3) values[i] += 1000;
  CHECK(robust_deviation(values) < 2);
  CHECK(normal_quantile(0.025) == doctest::Approx(1.95996));
}

}  // namespace
}  // namespace vkdrift::test
