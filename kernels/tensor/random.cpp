#include "kernels/tensor/random.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace vkdrift {
namespace {

/// A SplitMix64 stream of its own for each element.
class Stream {
 public:
  Stream(std::uint64_t key, std::uint64_t index) : state_(mix(key + index * increment)) {}

  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xbf58'476d'1ce4'e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d0'49bb'1331'11ebU;
    return bits ^ (bits >> 31U);
  }

  std::uint64_t next() { return mix(state_ += increment); }

  /// In [0, 1).
  double unit() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

 private:
  static constexpr std::uint64_t increment = 0x9e37'79b9'7f4a'7c15U;
  std::uint64_t state_;
};

// The C library's log and exp differ between systems in the last bit, so these are plain series.

double portable_log(double x) {
  int exponent = 0;
  const double mantissa = std::frexp(x, &exponent);
  const double s = (mantissa - 1) / (mantissa + 1);
  double series = 0;
  for (int power = 29; power > 0; power -= 2) series = series * s * s + 1.0 / power;
  return 2 * s * series + exponent * std::numbers::ln2;
}

double portable_exp(double x) {
  const double exponent = std::floor(x / std::numbers::ln2);
  const double rest = x - exponent * std::numbers::ln2;
  double series = 1;
  for (int power = 16; power > 0; --power) series = 1 + series * rest / power;
  return std::ldexp(series, static_cast<int>(exponent));
}

/// Marsaglia's polar method, which needs no trigonometry.
double standard_normal(Stream& stream) {
  while (true) {
    const double u = 2 * stream.unit() - 1;
    const double v = 2 * stream.unit() - 1;
    const double radius = u * u + v * v;
    if (radius > 0 && radius < 1) return u * std::sqrt(-2 * portable_log(radius) / radius);
  }
}

double edge_value(DType dtype, Stream& stream) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  // clang-format off
  static constexpr std::array<double, 24> floats{
      0, 1, 2, 3, 0.5, 0.1, infinity, nan, 1 + 0x1p-23, 1 - 0x1p-24, 0x1p24, 0x1p31,
      0x1p-149, 0x1.fffffcp-127, 0x1p-126, 0x1p127, 0x1.fffffep127,  // the ends of f32
      0x1p-24, 0x1.ff8p-15, 0x1p-14, 2048, 2049, 65504, 65520};      // the ends of half
  static constexpr std::array<double, 12> integers{
      0, 1, 2, 3, 7, 31, 32, 46341, 65536, 0x1p24 + 1, 0x1p31 - 1, 0x1p31};
  // clang-format on
  const double sign = stream.unit() < 0.5 ? -1 : 1;
  const std::uint64_t pick = stream.next();
  const double magnitude =
      is_float(dtype) ? floats[pick % floats.size()] : integers[pick % integers.size()];
  return std::isnan(magnitude) ? nan : sign * magnitude;
}

double draw_uniform(const RandomSpec& spec, Stream& stream) {
  return spec.low + (spec.high - spec.low) * stream.unit();
}

double draw_real(const RandomSpec& spec, DType dtype, Stream& stream) {
  switch (spec.distribution) {
    case Distribution::uniform:
      return draw_uniform(spec, stream);
    case Distribution::normal:
      return spec.mean + spec.deviation * standard_normal(stream);
    case Distribution::log_uniform:
      return spec.low * portable_exp(portable_log(spec.high / spec.low) * stream.unit());
    case Distribution::special:
      break;
  }
  return edge_value(dtype, stream);
}

double draw(const RandomSpec& spec, DType dtype, Stream& stream) {
  if (dtype == DType::boolean) return stream.unit() < 0.5 ? 0 : 1;
  const double real = draw_real(spec, dtype, stream);
  if (is_float(dtype)) return real;
  if (spec.distribution == Distribution::uniform ||
      spec.distribution == Distribution::log_uniform) {
    return std::clamp(std::floor(real), spec.low, spec.high - 1);
  }
  const auto [lowest, highest] = format_of(dtype).range;
  return std::clamp(std::nearbyint(real), lowest, highest);
}

}  // namespace

void fill_random(Tensor& tensor, const RandomSpec& spec, std::size_t begin, std::size_t end) {
  const std::uint64_t key = Stream::mix(spec.seed);
  const DType dtype = tensor.dtype();
  const bool is_usual = is_float(dtype) && spec.distribution == Distribution::uniform;
  generate(tensor, begin, end, [&](std::size_t index) {
    Stream stream(key, index);
    return is_usual ? draw_uniform(spec, stream) : draw(spec, dtype, stream);
  });
}

}  // namespace vkdrift
