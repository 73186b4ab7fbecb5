#include "kernels/tensor/half.hpp"

#include <cmath>

#include "kernels/tensor/float_format.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

float half_value(std::uint32_t bits) {
  return static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
}

TEST_CASE("halves decode to their IEEE values") {
  CHECK(half_value(0x3c00) == 1);
  CHECK(half_value(0xc100) == -2.5F);
  CHECK(half_value(0x0001) == 0x1p-24F);
  CHECK(half_value(0x7bff) == 65504);
  CHECK(half_value(0xfc00) == -HUGE_VALF);
  CHECK(std::isnan(half_value(0x7c01)));
}

TEST_CASE("every half survives, and every midpoint rounds to the even neighbour") {
  std::size_t wrong = 0;
  const auto expect = [&](float value, float want) {
    const bool right = round_to_half(value) == want && round_to_half(-value) == -want &&
                       f16_format.round(value) == want;
    wrong += right ? 0 : 1;
  };
  for (std::uint32_t bits = 0; bits < 0x7c00; ++bits) {
    const float low = half_value(bits);
    const float high = half_value(bits + 1);
    const float middle = std::isinf(high) ? 65520 : (low + high) / 2;
    expect(low, low);
    expect(std::nextafter(middle, 0.0F), low);
    expect(middle, bits % 2 == 0 ? low : high);
    expect(std::nextafter(middle, HUGE_VALF), high);
  }
  CHECK(wrong == 0);
  CHECK(std::isnan(round_to_half(NAN)));
}

TEST_CASE("a ULP is the spacing at the value") {
  CHECK(f32_format.ulp(1) == 0x1p-23);
  CHECK(f32_format.ulp(-0.99) == 0x1p-24);
  CHECK(f32_format.ulp(0) == 0x1p-149);
  CHECK(f16_format.ulp(1e-6) == 0x1p-24);
  CHECK(f16_format.ulp(70000) == 32);
}

}  // namespace
}  // namespace vkdrift::test
