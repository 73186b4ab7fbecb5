#include "kernels/tensor/format.hpp"

#include <cmath>
#include <cstring>
#include <sstream>

#include "kernels/plan/guards.hpp"
#include "kernels/tensor/npy.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

double through(const Format& format, double value) {
  return Tensor::filled({format.dtype, {}}, value).get(0);
}

Tensor from_bits(const Format& format, std::uint32_t bits) {
  Tensor tensor({format.dtype, {}});
  std::memcpy(tensor.bytes().data(), &bits, format.block_bytes);
  return tensor;
}

TEST_CASE("each format's row is in its place, and its poison shows") {
  for (const Format& format : scalar_formats) {
    INFO(format.name);
    CHECK(&format_of(format.dtype) == &format);
    const Tensor unwritten = from_bits(format, format.poison.unwritten);
    CHECK(unwritten.is_poison(0));
    CHECK(!Tensor::filled(unwritten.type(), is_float(format.dtype) ? NAN : 1).is_poison(0));
    if (!is_float(format.dtype)) continue;
    // Without an infinity there are only two NaNs, and results may be either.
    CHECK(std::isnan(unwritten.get(0)) == format.spacing.has_infinity);
    for (const std::size_t mark : {0, 63}) {
      const auto guard = [&](Poison poison) {
        return from_bits(format, guard_word(format.dtype, mark, poison)).get(0);
      };
      CHECK(std::isnan(guard(Poison::nan)));
      CHECK(guard(Poison::highest) >= format.spacing.top_binade);
      CHECK(guard(Poison::highest) <= format.spacing.largest());
      CHECK(guard(Poison::lowest) == -guard(Poison::highest));
    }
  }
}

TEST_CASE("floats round once, to nearest with ties to even, on the grid that their row names") {
  for (const Format& format : scalar_formats) {
    if (!is_float(format.dtype)) continue;
    INFO(format.name);
    std::size_t wrong = 0;
    const std::uint32_t step = format.block_bytes == 4 ? 65521 : 1;
    double value = 0;
    for (std::uint32_t bits = 0; std::isfinite(value = from_bits(format, bits).get(0));
         bits += step) {
      const double next = from_bits(format, bits + 1).get(0);
      const double tie = value + format.spacing.ulp(value) / 2;
      // Going by way of f32 would take these two for the tie.
      wrong += through(format, std::nextafter(tie, 0)) == value ? 0 : 1;
      const double above = through(format, std::nextafter(tie, HUGE_VAL));
      wrong += above == next || (std::isnan(above) && std::isnan(next)) ? 0 : 1;
      wrong += through(format, -tie) == -(bits % 2 == 0 ? value : next) ? 0 : 1;
    }
    CHECK(wrong == 0);
    CHECK(through(format, format.spacing.largest()) == format.spacing.largest());
    const double overflowed = through(format, -1e300);
    CHECK((format.spacing.has_infinity ? overflowed == -HUGE_VAL : std::isnan(overflowed)));
    CHECK(std::isinf(through(format, format.spacing.overflow_threshold())) ==
          format.spacing.has_infinity);
    CHECK(std::isnan(through(format, NAN)));
  }
}

TEST_CASE("every format comes back from a NumPy file with its values") {
  for (const Format& format : scalar_formats) {
    INFO(format.name);
    const Tensor tensor = Tensor::from_values({format.dtype, {3}}, std::array{0.0, 1.3, 70.1});
    std::istringstream file(npy_bytes(tensor));
    CHECK_CONTAINS(file.str(), format.numpy.empty() ? "<f4" : format.numpy);
    const Tensor back = read_npy(file);
    CHECK(back.dtype() ==
          (format.dtype == DType::f16 ? format.dtype : result_of_moving(format.dtype)));
    CHECK(same_bytes(back.converted(format.dtype).bytes(), tensor.bytes()));
  }
}

}  // namespace
}  // namespace vkdrift::test
