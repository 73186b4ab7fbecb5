#include "kernels/tensor/format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "kernels/tensor/half.hpp"
#include "kernels/tensor/quantised.hpp"

namespace vkdrift {
namespace {

template <typename Element, typename Value = Element>
double decode_as(const std::byte* data, std::size_t index) {
  return static_cast<Value>(reinterpret_cast<const Element*>(data)[index]);
}

template <typename Element>
Element cast_to(double value) {
  return static_cast<Element>(value);
}

template <auto convert>
void encode_by(std::span<const double> values, std::byte* data, std::size_t first) {
  std::ranges::transform(values, reinterpret_cast<decltype(convert(0))*>(data) + first, convert);
}

/// Rounds to odd, so that rounding on to a narrower format is as good as rounding once.
float sticky_float(double value) {
  const auto nearest = static_cast<float>(value);
  if (nearest == value || std::isnan(value)) return nearest;
  const std::uint32_t overshoot = std::abs(nearest) > std::abs(value) ? 1 : 0;
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(nearest) - overshoot) | 1U);
}

Half to_half(double value) { return Half(sticky_float(value)); }
std::uint8_t to_bool(double value) { return value != 0 ? 1 : 0; }

/// A bfloat16 is the upper half of an f32.
double decode_bfloat16(const std::byte* data, std::size_t index) {
  const std::uint32_t bits = reinterpret_cast<const std::uint16_t*>(data)[index];
  return std::bit_cast<float>(bits << 16U);
}

std::uint16_t to_bfloat16(double value) {
  if (std::isnan(value)) return 0x7fc0;
  const auto bits = std::bit_cast<std::uint32_t>(sticky_float(value));
  return (bits + 0x7fffU + (bits >> 16U & 1U)) >> 16U;
}

constexpr FloatFormat e4m3{0x1p-3, 0x1p-6, 0x1p8, false};
constexpr FloatFormat e5m2{0x1p-2, 0x1p-14, 0x1p15};

/// Codes count the values from 0 upwards, and the first past the largest is what overflow gives.
template <const FloatFormat& format>
double decode_float8(const std::byte* data, std::size_t index) {
  const auto bits = std::to_integer<int>(data[index]);
  const auto per_binade = static_cast<int>(1 / format.epsilon);
  const int code = bits & 0x7f;
  const int binade = std::max(code / per_binade - 1, 0);
  const double size =
      std::ldexp((code - binade * per_binade) * format.smallest_subnormal(), binade);
  if (size <= format.largest()) return bits == code ? size : -size;
  if (!format.has_infinity || code % per_binade != 0) return NAN;
  return bits == code ? HUGE_VAL : -HUGE_VAL;
}

template <const FloatFormat& format>
std::uint8_t to_float8(double value) {
  if (std::isnan(value)) return 0x7f;
  const double size = std::min(format.round(std::abs(value)),
                               format.largest() + format.top_binade * format.epsilon);
  const int binade = std::ilogb(std::max(size / format.smallest_normal, 1.0));
  const double code =
      binade / format.epsilon + std::ldexp(size / format.smallest_subnormal(), -binade);
  return static_cast<std::uint8_t>(code + (std::signbit(value) ? 128 : 0));
}

template <typename Integer>
Integer to_integer(double value) {
  return std::abs(value) < 0x1p63 ? static_cast<Integer>(std::llrint(value)) : 0;
}

template <typename Integer>
constexpr Format integer_row(DType dtype, std::string_view name, PoisonBits poison,
                             std::string_view numpy, std::string_view glsl,
                             std::string_view channel) {
  return {.dtype = dtype,
          .name = name,
          .kind = Format::Kind::integer,
          .block_bytes = sizeof(Integer),
          .decode = decode_as<Integer>,
          .encode = encode_by<to_integer<Integer>>,
          .range = {std::numeric_limits<Integer>::min(), std::numeric_limits<Integer>::max()},
          .poison = poison,
          .numpy = numpy,
          .glsl = {glsl},
          .channel = channel};
}

/// Its grid is the finest that a half times a code can lie on.
template <typename Block>
constexpr Format quantised_row(DType dtype, std::string_view name, FloatFormat spacing) {
  return {.dtype = dtype,
          .name = name,
          .kind = Format::Kind::real,
          .block_bytes = sizeof(Block),
          .block_length = quantised_block_length,
          .decode = dequantise<Block>,
          .encode = quantise<Block>,
          .spacing = spacing,
          .glsl = {"uint8_t", "uint16_t"}};
}

constexpr auto format_rows = std::to_array<Format>({
    {.dtype = DType::f32,
     .name = "f32",
     .kind = Format::Kind::real,
     .block_bytes = 4,
     .decode = decode_as<float>,
     .encode = encode_by<cast_to<float>>,
     .spacing = f32_format,
     .poison = {0x7fe5'a5a5, {0x7fd5'5a00, 0x7f55'5a00, 0xff55'5a00}},
     .numpy = "<f4",
     .glsl = {"float"},
     .channel = "32f"},
    {.dtype = DType::f16,
     .name = "f16",
     .kind = Format::Kind::real,
     .block_bytes = 2,
     .decode = decode_as<Half, float>,
     .encode = encode_by<to_half>,
     .spacing = f16_format,
     .poison = {0x7fa5, {0x7f00, 0x7b00, 0xfb00}},
     .numpy = "<f2",
     .glsl = {"float16_t", "uint16_t"},
     .channel = "16f"},
    {.dtype = DType::bf16,
     .name = "bf16",
     .kind = Format::Kind::real,
     .block_bytes = 2,
     .decode = decode_bfloat16,
     .encode = encode_by<to_bfloat16>,
     .spacing = {0x1p-7, 0x1p-126, 0x1p127},
     .poison = {0x7fe5, {0x7f81, 0x7f00, 0xff00}},
     .glsl = {"uint16_t"},
     .channel = "16ui"},
    // Both of its NaNs can be results, so what is unwritten is a number.
    {.dtype = DType::f8e4m3,
     .name = "f8e4m3",
     .kind = Format::Kind::real,
     .block_bytes = 1,
     .decode = decode_float8<e4m3>,
     .encode = encode_by<to_float8<e4m3>>,
     .spacing = e4m3,
     .poison = {0xf5, {0x7f, 0x7e, 0xfe}, 1},
     .glsl = {"uint8_t"},
     .channel = "8ui"},
    {.dtype = DType::f8e5m2,
     .name = "f8e5m2",
     .kind = Format::Kind::real,
     .block_bytes = 1,
     .decode = decode_float8<e5m2>,
     .encode = encode_by<to_float8<e5m2>>,
     .spacing = e5m2,
     .poison = {0xfd, {0x7d, 0x7b, 0xfb}, 1},
     .glsl = {"uint8_t"},
     .channel = "8ui"},
    integer_row<std::int32_t>(DType::i32, "i32",
                              {0xa5a5'a5a5, {0x5a5a'5a00, 0x7f55'5a00, 0x8055'5a00}}, "<i4", "int",
                              "32i"),
    integer_row<std::uint32_t>(DType::u32, "u32", {0xa5a5'a5a5, {0x5a5a'5a00, 0xff55'5a00, 0}},
                               "<u4", "uint", "32ui"),
    integer_row<std::int16_t>(DType::i16, "i16", {0xa5a5, {0x5a00, 0x7f00, 0x8000}}, "<i2",
                              "int16_t", "16i"),
    integer_row<std::uint16_t>(DType::u16, "u16", {0xa5a5, {0x5a00, 0xff00, 0}}, "<u2", "uint16_t",
                               "16ui"),
    integer_row<std::int8_t>(DType::i8, "i8", {0xa5, {0x50, 0x70, 0x80}, 16}, "|i1", "int8_t",
                             "8i"),
    integer_row<std::uint8_t>(DType::u8, "u8", {0xa5, {0x50, 0xf0, 0}, 16}, "|u1", "uint8_t",
                              "8ui"),
    {.dtype = DType::boolean,
     .name = "bool",
     .kind = Format::Kind::truth,
     .block_bytes = 1,
     .decode = decode_as<std::uint8_t>,
     .encode = encode_by<to_bool>,
     .poison = {0xa5, {0x40, 0x40, 0}},
     .numpy = "|b1",
     .glsl = {"uint8_t", "int8_t"},
     .channel = "8ui"},
    quantised_row<Q4Block>(DType::q4_0, "q4_0", {0x1p-13, 0x1p-11, 0x1p18}),
    quantised_row<Q8Block>(DType::q8_0, "q8_0", {0x1p-17, 0x1p-7, 0x1p22}),
});

}  // namespace

constinit const std::span<const Format> all_formats = format_rows;
constinit const std::span<const Format> scalar_formats =
    std::span(format_rows).first(static_cast<std::size_t>(DType::q4_0));

}  // namespace vkdrift
