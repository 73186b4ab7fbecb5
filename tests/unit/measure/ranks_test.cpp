#include <cmath>
#include <numeric>
#include "cmd/measure/statistics.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

/// Against zeros and multiples of 1, 2 ..., the differences are 0, 1, 2 ..., so an interval shows
/// U.
double critical_u(std::size_t few, std::size_t many, double tail) {
  std::vector<double> before(few);
  std::vector<double> after(many);
  for (std::size_t i = 0; i < few; ++i) before[i] = -static_cast<double>(i * many);
  std::iota(after.begin(), after.end(), 0);
  return RankTest(before, after).interval(tail)[0];
}

TEST_CASE("the rank test has the critical values of the Mann-Whitney tables") {
  CHECK(critical_u(5, 5, 0.025) == 2);
  CHECK(critical_u(7, 7, 0.025) == 8);
  CHECK(critical_u(10, 10, 0.025) == 23);
  CHECK(critical_u(10, 20, 0.005) == 42);
  CHECK(critical_u(20, 20, 0.025) == 127);
  // The tables have 317. The normal approximation errs on the safe side.
  CHECK(critical_u(30, 30, 0.025) == 316);
  CHECK(critical_u(3, 3, 0.025) == -HUGE_VAL);
}

TEST_CASE("the shift ignores outliers") {
  const std::vector<double> before{1, 1, 1, 1, 99};
  const std::vector<double> after{3, 3, -99, 3, 3};
  CHECK(RankTest(before, after).shift() == 2);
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
