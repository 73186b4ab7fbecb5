#include "kernels/tensor/random.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::vector<double> draw(DType dtype, const RandomSpec& spec, std::size_t count) {
  Tensor tensor({dtype, {count}});
  fill_random(tensor, spec, count / 3, count);
  fill_random(tensor, spec, 0, count / 3);
  return values_of(tensor);
}

template <typename Function>
double mean_of(const std::vector<double>& values, Function function) {
  double sum = 0;
  for (const double value : values) sum += function(value);
  return sum / static_cast<double>(values.size());
}

TEST_CASE("random bits never change") {
  using Values = std::vector<double>;
  CHECK(draw(DType::f32, {.seed = 7}, 3) == Values{0x1.a56850p-2, 0x1.e2e340p-2, 0x1.1c1688p-1});
  CHECK(draw(DType::f32, {.distribution = Distribution::normal, .seed = 7}, 3) ==
        Values{0x1.c152bep+0, 0x1.22b2eep-3, 0x1.de3fe8p-4});
  CHECK(draw(DType::f32,
             {.distribution = Distribution::log_uniform, .low = 1e-9, .high = 1e9, .seed = 7},
             3) == Values{0x1.3bfa5ap+12, 0x1.122040p+14, 0x1.8107a4p+16});
  CHECK(draw(DType::i32, {.low = -50, .high = 50, .seed = 7}, 3) == Values{20, 23, 27});
  CHECK(draw(DType::i32, {.distribution = Distribution::special, .seed = 7}, 3) ==
        Values{2147483647, 2147483647, 2});
}

TEST_CASE("distributions have their moments") {
  const auto normal =
      draw(DType::f32, {.distribution = Distribution::normal, .mean = 3, .deviation = 2}, 200000);
  CHECK(std::abs(mean_of(normal, [](double x) { return x; }) - 3) < 0.02);
  CHECK(std::abs(mean_of(normal, [](double x) { return (x - 3) * (x - 3); }) - 4) < 0.06);
  const auto spread = draw(
      DType::f32, {.distribution = Distribution::log_uniform, .low = 1e-30, .high = 1e10}, 200000);
  CHECK(std::abs(mean_of(spread, [](double x) { return std::log10(x); }) + 10) < 0.1);
}

TEST_CASE("an i32 range excludes its high end") {
  const auto values = draw(DType::i32, {.low = -2, .high = 2}, 1000);
  CHECK(std::set(values.begin(), values.end()) == std::set<double>{-2, -1, 0, 1});
}

TEST_CASE("edge values include NaN, both infinities, both zeros and subnormals") {
  const auto values = draw(DType::f32, {.distribution = Distribution::special}, 2000);
  CHECK(std::any_of(values.begin(), values.end(), [](double x) { return std::isnan(x); }));
  CHECK(std::any_of(values.begin(), values.end(),
                    [](double x) { return x == 0 && std::signbit(x); }));
  for (const double edge : {HUGE_VAL, -HUGE_VAL, 0x1p-149, 65504.0}) {
    CHECK(std::count(values.begin(), values.end(), edge) > 0);
  }
}

}  // namespace
}  // namespace vkdrift::test
